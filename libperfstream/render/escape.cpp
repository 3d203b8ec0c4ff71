#include "render/escape.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"

namespace perfstream {
namespace {

bool IsAlphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool IsOneOf(char c, std::string_view set) { return set.find(c) != set.npos; }

// Whether a forge could make a mention, a reference, a link or an emoji of what starts here.
bool StartsReference(std::string_view text, size_t at) {
  const char next = at + 1 < text.size() ? text[at + 1] : ' ';
  if (next == ' ') return false;
  if (text[at] == '.') return at >= 3 && Lower(text.substr(at - 3, 3)) == "www";
  if (text[at] == ':') return next == '/' || text.find(':', at + 1) < text.find(' ', at + 1);
  if (text[at] == '%') return IsAlphanumeric(next) || next == '"';
  return IsOneOf(text[at], "@#!&$~");
}

}  // namespace

std::string Clip(std::string_view text, size_t bytes) {
  constexpr std::string_view kEllipsis = "…";
  if (text.size() <= bytes) return std::string(text);
  const auto within_character = [&](size_t at) { return (text[at] & 0xC0) == 0x80; };
  size_t head = (bytes - kEllipsis.size()) / 2;
  size_t tail = text.size() - head;
  while (head > 0 && within_character(head)) --head;
  while (tail < text.size() && within_character(tail)) ++tail;
  return fmt::format("{}{}{}", text.substr(0, head), kEllipsis, text.substr(tail));
}

std::string XmlText(std::string_view text) {
  std::string escaped;
  for (const char c : PrintableLines(text)) {
    if (IsOneOf(c, "<>&\"'")) {
      escaped += c == '<'   ? "&lt;"
                 : c == '>' ? "&gt;"
                 : c == '&' ? "&amp;"
                 : c == '"' ? "&quot;"
                            : "&#39;";
    } else {
      escaped += c;
    }
  }
  // XML forbids these two characters too.
  return ReplaceAll(ReplaceAll(escaped, "\xef\xbf\xbe", "\ufffd"), "\xef\xbf\xbf", "\ufffd");
}

std::string MarkdownText(std::string_view raw) {
  // Forges find references after undoing escapes, so only an invisible joiner stops them.
  constexpr std::string_view kJoiner = "&#8288;";
  const std::string text = Printable(Trim(raw));
  std::string escaped;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : ' ';
    const bool within_word = at > 0 && IsAlphanumeric(text[at - 1]) && IsAlphanumeric(next);
    const bool list_number =
        IsOneOf(c, ".)") && next == ' ' && text.find_first_not_of("0123456789") == at;
    const bool block_start = at == 0 && IsOneOf(c, "-+=") && !IsAlphanumeric(next);
    if (at == 0 && c == '/') escaped += kJoiner;
    if (IsOneOf(c, "<>&")) {
      escaped += XmlText({&c, 1});
    } else {
      if (IsOneOf(c, "\\`*[]|~$#") || (c == '_' && !within_word) || block_start || list_number)
        escaped += '\\';
      escaped += c;
    }
    if (StartsReference(text, at)) escaped += kJoiner;
  }
  return escaped;
}

std::string MarkdownBlock(std::string_view text, std::string_view language) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  // GitLab looks for quick actions line by line.
  const std::string body = ReplaceAll("\n" + PrintableLines(text), "\n/", "\n /");
  const std::string fence(longest + 1, '`');
  return fmt::format("{}{}{}{}{}\n", fence, language, body, body.ends_with('\n') ? "" : "\n",
                     fence);
}

std::string CsvField(std::string_view text) {
  std::string field = PrintableLines(text);
  const std::string_view start = Trim(field);
  if (!start.empty() && IsOneOf(start[0], "=+-@") && !ParseNumber(field)) field.insert(0, "'");
  // Unquoted at the start of a line, "::" would be a command to GitHub Actions.
  if (field.find_first_of(",;\"\n\t") == field.npos && !Trim(field).starts_with("::")) return field;
  return '"' + ReplaceAll(field, "\"", "\"\"") + '"';
}

}  // namespace perfstream
