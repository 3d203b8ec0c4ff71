#include "harness/invocation.h"

#include <algorithm>
#include <cstdlib>

#include "base/io.h"
#include "base/text.h"

namespace perfstream {
namespace {

constexpr std::string_view kNameCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

std::string_view LeadingName(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kNameCharacters));
}

std::string ValueOf(const std::string& name, const Variables& variables,
                    std::string_view may_be_unset) {
  if (const auto found = variables.find(name); found != variables.end()) return found->second;
  if (const char* value = std::getenv(name.c_str())) return value;
  if (may_be_unset == name || may_be_unset == "*") return "";
  std::vector<std::string> known;
  for (const auto& variable : variables) known.push_back(variable.first);
  throw Failure(fmt::format("${} is not set{}", name, Suggestion(name, known)));
}

bool NeedsShell(std::string_view script) {
  const std::vector<std::string_view> words = Words(script);
  return words.empty() || words[0].find('=') != std::string::npos ||
         script.find_first_of("\n\"'`$\\|&;<>(){}[]*?~#!") != std::string::npos;
}

}  // namespace

bool IsVariableName(std::string_view name) {
  return !name.empty() && LeadingName(name) == name && (name[0] < '0' || name[0] > '9');
}

std::string Expand(std::string_view text, const Variables& variables,
                   std::string_view may_be_unset) {
  std::string expanded;
  for (size_t dollar = 0; (dollar = text.find('$')) != std::string::npos;) {
    expanded += text.substr(0, dollar);
    text.remove_prefix(dollar + 1);
    const bool braced = text.starts_with('{');
    const std::string name(LeadingName(text.substr(braced ? 1 : 0)));
    if (!IsVariableName(name) || (braced && !text.substr(name.size() + 1).starts_with('}'))) {
      Consume(text, "$");
      expanded += '$';
      continue;
    }
    expanded += ValueOf(name, variables, may_be_unset);
    text.remove_prefix(name.size() + (braced ? 2 : 0));
  }
  return expanded += text;
}

Invocation Invocation::OfScript(std::string script) {
  Invocation invocation;
  if (!NeedsShell(script)) {
    for (const std::string_view word : Words(script)) invocation.words.emplace_back(word);
  }
  if (!Trim(script).empty()) invocation.script = std::move(script);
  return invocation;
}

std::vector<std::string> Invocation::ExpandedWords(const Variables& variables) const {
  std::vector<std::string> expanded = words;
  for (std::string& word : expanded) {
    const size_t end = std::min(word.find('/'), word.size());
    std::string_view name(word.data(), end);
    if (!Consume(name, "$")) continue;
    if (name.ends_with('}') && Consume(name, "{")) name.remove_suffix(1);
    if (IsVariableName(name)) word.replace(0, end, ValueOf(std::string(name), variables, ""));
  }
  return expanded;
}

std::vector<std::string> Invocation::Arguments(const Variables& variables) const {
  if (words.empty()) return {"/bin/sh", "-ec", script};
  return ExpandedWords(variables);
}

std::string UserDirectory(const char* variable, std::string_view fallback) {
  if (const std::string chosen = Environment(variable); chosen.starts_with('/')) {
    return chosen + "/perfstream";
  }
  const std::string home = Environment("HOME");
  if (home.empty()) throw Error("neither HOME nor {} is set", variable);
  return fmt::format("{}/{}/perfstream", home, fallback);
}

}  // namespace perfstream
