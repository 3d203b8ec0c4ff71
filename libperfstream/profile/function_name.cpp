#include "profile/function_name.h"

#include <algorithm>

#include "base/text.h"

namespace perfstream {
namespace {

// Takes off a bracket with all that it holds. False, and nothing taken, if it never closes.
bool SkipBrackets(std::string_view& text, char open, char close) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == open ? 1 : 0;
    if (text[i] != close || --depth > 0) continue;
    text.remove_prefix(i + 1);
    return true;
  }
  return false;
}

// The length of "operator<<" or "operator new" at the start of `text`, or 0.
size_t OperatorLength(std::string_view text) {
  constexpr std::string_view kWord = "operator";
  if (!Consume(text, kWord)) return 0;
  if (text.starts_with("()")) return kWord.size() + 2;
  const size_t end =
      text.starts_with(' ') ? text.find_first_of("(<") : text.find_first_not_of("<>=!+-*/%^&|~[],");
  return end == 0 ? 0 : kWord.size() + std::min(end, text.size());
}

std::string_view WithoutSuffixes(std::string_view name) {
  for (const std::string_view suffix :
       {" [clone ", ".constprop.", ".isra.", ".part.", ".cold.", ".lto_priv.", ".llvm.", "@@"}) {
    name = name.substr(0, name.find(suffix));
  }
  if (name.ends_with(".cold")) name.remove_suffix(5);
  // Rust ends a symbol with a hash of 16 digits.
  const size_t hash = name.rfind("::h");
  const bool hashed = hash != name.npos && name.size() - hash == 19 &&
                      name.find_first_not_of("0123456789abcdef", hash + 3) == name.npos;
  return hashed ? name.substr(0, hash) : name;
}

}  // namespace

std::string PlainFunctionName(std::string_view name) {
  name = WithoutSuffixes(name);
  if (name.find_first_of("(<") == name.npos) return std::string(name);
  std::string plain;
  size_t after_return_type = 0;
  bool has_parameters = false;
  while (!name.empty()) {
    // Go's "main.(*T).Run", Rust's "<T as U>::run" and V8's "(program)" keep their brackets.
    const bool in_word = !plain.empty() && std::string_view(" .:").find(plain.back()) == plain.npos;
    if (Consume(name, "(anonymous namespace)::")) continue;
    if (const size_t length = in_word ? 0 : OperatorLength(name); length > 0) {
      plain += name.substr(0, length);
      name.remove_prefix(length);
      if (name.starts_with(" <")) name.remove_prefix(1);
    } else if (in_word && (name[0] == '<' || name.starts_with("[abi:"))) {
      if (!SkipBrackets(name, name[0], name[0] == '<' ? '>' : ']')) return plain += name;
    } else if (in_word && name[0] == '(') {
      if (!SkipBrackets(name, '(', ')')) return plain += name;
      has_parameters = true;
      for (const char* qualifier : {" const", " volatile", " &&", " &"}) Consume(name, qualifier);
    } else {
      plain += name[0];
      if (name[0] == ' ' && !has_parameters) after_return_type = plain.size();
      name.remove_prefix(1);
    }
  }
  return has_parameters ? plain.substr(after_return_type) : plain;
}

std::string_view PublicLibraryName(std::string_view name) {
  const std::string_view whole = name;
  Consume(name, "__GI_");
  for (const char* prefix : {"__libc_", "_IO_new_", "_IO_", "___", "__"}) {
    if (Consume(name, prefix)) break;
  }
  for (const char* processor :
       {"_avx", "_evex", "_sse", "_ssse", "_erms", "_fma", "_sve", "_asimd"}) {
    name = name.substr(0, name.find(processor));
  }
  name = name.substr(0, name.find('@'));
  return name.empty() ? whole : name;
}

}  // namespace perfstream
