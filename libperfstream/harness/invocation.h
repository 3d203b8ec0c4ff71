// Users' commands, their variables, and their failures.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/labels.h"

namespace perfstream {

using Variables = std::map<std::string, std::string>;

bool IsVariableName(std::string_view name);

// Replaces $NAME and ${NAME} from `variables`, else from the environment, and $$ with $. Throws at
// one that is not set, unless it is `may_be_unset` or that is "*".
std::string Expand(std::string_view text, const Variables& variables,
                   std::string_view may_be_unset = "");

// Words, a script for sh, or both: the shell is left out where it would only add to the time.
struct Invocation {
  std::vector<std::string> words;
  std::string script;

  static Invocation OfScript(std::string script);
  bool empty() const { return words.empty() && script.empty(); }

  // Only a whole $NAME or a leading $NAME/ is replaced, so that no value becomes a shell's text.
  std::vector<std::string> ExpandedWords(const Variables& variables) const;
  // The same, or the shell with its script.
  std::vector<std::string> Arguments(const Variables& variables) const;
};

// A version or a test cannot be measured, but the others can.
class Failure : public Error {
 public:
  explicit Failure(const std::string& reason, std::string output = "", bool skip = false)
      : Error("{}", reason), output_(std::move(output)), skip_(skip) {}

  const std::string& output() const { return output_; }  // its end
  bool skip() const { return skip_; }

 private:
  std::string output_;
  bool skip_;
};

// $VARIABLE/perfstream, or where that is not set, ~/FALLBACK/perfstream.
std::string UserDirectory(const char* variable, std::string_view fallback);

}  // namespace perfstream
