#include "base/utf8.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace perfstream {
namespace {

// Takes the first character off `text`. A malformed byte is returned as it is, and flagged.
struct Character {
  char32_t code;
  std::string_view bytes;
  bool malformed;
};

Character Take(std::string_view& text) {
  const size_t length = Utf8Length(text);
  Character taken{static_cast<uint8_t>(text[0]), text.substr(0, std::max<size_t>(length, 1)),
                  length == 0};
  if (length > 1) taken.code &= 0x7f >> length;
  for (size_t i = 1; i < length; ++i) taken.code = taken.code << 6 | (text[i] & 0x3f);
  text.remove_prefix(taken.bytes.size());
  return taken;
}

bool IsAscii(std::string_view text) {
  uint64_t bits = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char c : text) bits |= static_cast<uint8_t>(c);
  return (bits & 0x8080808080808080) == 0;
}

bool Within(char32_t code, char32_t first, char32_t last) { return code >= first && code <= last; }

// wcwidth would depend on the locale.
size_t WidthOf(char32_t code) {
  if (code < 0x300) return 1;
  if (code <= 0x36f || Within(code, 0x200b, 0x200f) || Within(code, 0xfe00, 0xfe0f)) return 0;
  const bool wide = Within(code, 0x1100, 0x115f) || Within(code, 0x2e80, 0xa4cf) ||
                    Within(code, 0xac00, 0xd7a3) || Within(code, 0xf900, 0xfaff) ||
                    Within(code, 0xff00, 0xff60) || Within(code, 0x1f300, 0x1faff) ||
                    Within(code, 0x20000, 0x3fffd);
  return wide ? 2 : 1;
}

std::string Escaped(std::string_view text, bool keep_lines) {
  std::string out;
  while (!text.empty()) {
    const Character c = Take(text);
    const bool layout = c.code == '\n' || c.code == '\t';
    if (layout) {
      out += keep_lines ? c.bytes : c.code == '\n' ? "\\n" : "\\t";
    } else if (c.malformed || c.code < 0x20 || Within(c.code, 0x7f, 0x9f)) {
      out += fmt::format("\\x{:02x}", static_cast<uint32_t>(c.code));
    } else if (Within(c.code, 0x2028, 0x202e) || Within(c.code, 0x2066, 0x2069)) {
      out += fmt::format("\\u{:04x}", static_cast<uint32_t>(c.code));  // These reorder a line.
    } else {
      out += c.bytes;
    }
  }
  return out;
}

}  // namespace

size_t Utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const auto first = static_cast<uint8_t>(text[0]);
  if (first < 0x80) return 1;
  const size_t length = first < 0xc2 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (length == 0 || first > 0xf4 || text.size() < length) return 0;
  // The second byte's range rules out overlong forms, surrogates and codes past U+10FFFF.
  const uint8_t low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const uint8_t high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  if (!Within(static_cast<uint8_t>(text[1]), low, high)) return 0;
  for (size_t i = 2; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
  }
  return length;
}

bool IsUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  while (!text.empty()) {
    const size_t length = Utf8Length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

void AppendUtf8(char32_t code, std::string& out) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>((more == 0 ? 0 : 0xff80 >> more) | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string ValidUtf8(std::string_view text) {
  if (IsUtf8(text) && text.find('\0') == text.npos) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const Character c = Take(text);
    out += c.malformed || c.code == 0 ? "\ufffd" : c.bytes;
  }
  return out;
}

std::string Printable(std::string_view text) { return Escaped(text, false); }

std::string PrintableLines(std::string_view text) { return Escaped(text, true); }

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += WidthOf(Take(text).code);
  return width;
}

std::string Abbreviate(std::string_view text, size_t width) {
  const size_t whole = DisplayWidth(text);
  if (whole <= width || width == 0) return std::string(text.substr(0, width ? text.npos : 0));
  const size_t head = width / 2;
  const size_t tail_start = whole - (width - 1 - head);
  std::string out;
  bool elided = false;
  for (size_t at = 0; !text.empty();) {
    const Character c = Take(text);
    if (at + WidthOf(c.code) <= head || at >= tail_start) {
      out += c.bytes;
    } else if (!elided) {
      out += "…";
      elided = true;
    }
    at += WidthOf(c.code);
  }
  return out;
}

}  // namespace perfstream
