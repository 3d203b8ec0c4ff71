#include "base/workflow_commands.h"

#include <utf8proc.h>

#include <algorithm>

#include "base/utf8.h"

namespace perfstream {
namespace {

bool IsBlank(int32_t code) {
  return IsControl(code) || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

}  // namespace

std::string WorkflowCommandEscaper::Escape(std::string_view text) {
  const auto can_matter = [](char c) { return c == '#' || c == '\n' || c == '\r'; };
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    if (after_ == After::kOtherText && !can_matter(text[0])) {
      const std::string_view plain(text.begin(), std::ranges::find_if(text, can_matter));
      out += plain;
      text.remove_prefix(plain.size());
      continue;
    }
    const auto [code, bytes, malformed] = TakeCharacter(text);
    if (code == ':' && after_ == After::kLeadingColon) {
      out += "\\u003a";
    } else {
      out += code == '[' && after_ == After::kTwoHashes ? "\\u005b" : bytes;
    }
    const bool at_start = after_ == After::kLineStart;
    if (code == '\n' || code == '\r' || (at_start && IsBlank(code))) {
      after_ = After::kLineStart;
    } else if (code == '#') {
      const bool second = after_ == After::kHash || after_ == After::kTwoHashes;
      after_ = second ? After::kTwoHashes : After::kHash;
    } else if (after_ != After::kTwoHashes || code < 'a' || code > 'z') {
      after_ = at_start && code == ':' ? After::kLeadingColon : After::kOtherText;
    }
  }
  return out;
}

}  // namespace perfstream
