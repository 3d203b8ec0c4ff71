// The server's tokens, and what each may do. See "TOKENS" in perfstream-serve(1).
#pragma once

#include <set>
#include <string>
#include <vector>

namespace perfstream::web {

enum class Right { kRead, kRecord, kTriage, kRemove };
std::string_view Name(Right right);

struct Token {
  std::string name;  // empty for $PERFSTREAM_TOKEN
  std::string secret;
  std::set<Right> rights;
  std::string repository;  // the only one that it is good for, if any
};

// $PERFSTREAM_TOKEN if it is set, which may do everything, and those of `file` unless that is
// empty.
std::vector<Token> LoadTokens(const std::string& file);

}  // namespace perfstream::web
