#include "web/tokens.h"

#include <algorithm>

#include "base/io.h"
#include "base/text.h"
#include "config/toml.h"

namespace perfstream::web {
namespace {

const std::vector<std::string>& RightWords() {
  static const std::vector<std::string> words = {"read", "record", "triage", "remove"};
  return words;
}

std::string SecretIn(const std::string& variable) {
  std::string secret(Trim(Environment(variable.c_str())));
  // The HTTP library percent-decodes headers, so such a token could never match.
  if (std::ranges::any_of(secret, [](char c) { return c == '%' || c < ' ' || c > '~'; })) {
    throw Error("{} may hold only printable ASCII, and no '%'", variable);
  }
  return secret;
}

Token ReadToken(const TomlTable& table) {
  table.AllowOnly({"name", "variable", "rights", "repository"});
  Token token = {.name = table.RequiredString("name"),
                 .secret = SecretIn(table.RequiredString("variable")),
                 .repository = table.String("repository").value_or("")};
  if (token.name.empty()) throw table.ErrorAt("name", "'name' is empty");
  // The variable is not named, in case somebody wrote the secret itself there.
  if (token.secret.empty())
    throw table.ErrorAt("variable", "the environment has no such variable, or it is empty");
  if (table.Has("repository") && token.repository.empty())
    throw table.ErrorAt("repository", "'repository' is empty");
  for (const std::string& word : table.Texts("rights")) {
    const auto known = std::ranges::find(RightWords(), Lower(word));
    if (known == RightWords().end()) {
      throw table.ErrorAt("rights",
                          fmt::format("{} is none of {}", Quote(word), Join(RightWords(), ", ")));
    }
    token.rights.insert(static_cast<Right>(known - RightWords().begin()));
  }
  if (token.rights.empty()) throw table.ErrorAt("rights", "a token needs 'rights'");
  return token;
}

}  // namespace

std::string_view Name(Right right) { return RightWords()[static_cast<size_t>(right)]; }

std::vector<Token> LoadTokens(const std::string& file) {
  using enum Right;
  std::vector<Token> tokens = {
      {"", SecretIn("PERFSTREAM_TOKEN"), {kRead, kRecord, kTriage, kRemove}}};
  if (tokens[0].secret.empty()) tokens.clear();
  if (file.empty()) return tokens;
  const TomlTable top = TomlTable::Load(file);
  top.AllowOnly({"token"});
  for (const TomlTable& table : top.Tables("token")) {
    Token token = ReadToken(table);
    if (std::ranges::count(tokens, token.secret, &Token::secret) > 0) {
      throw table.ErrorAt("variable", "another token has the same secret");
    }
    tokens.push_back(std::move(token));
  }
  return tokens;
}

}  // namespace perfstream::web
