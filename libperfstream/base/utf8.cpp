#include "base/utf8.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace perfstream {
namespace {

// Nearly all text is ASCII, and this is many times quicker than taking it apart.
bool IsAscii(std::string_view text) {
  uint64_t bits = 0;
  for (uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    bits |= word;
  }
  for (const char c : text) bits |= static_cast<uint8_t>(c);
  return (bits & 0x8080808080808080) == 0;
}

size_t WidthOf(int32_t code) { return code < 0x80 ? 1 : utf8proc_charwidth(code); }

std::string Escaped(std::string_view text, bool keep_lines) {
  std::string out;
  while (!text.empty()) {
    const Character c = TakeCharacter(text);
    const bool layout = c.code == '\n' || c.code == '\t';
    if (layout) {
      out += keep_lines ? c.bytes : c.code == '\n' ? "\\n" : "\\t";
    } else if (c.malformed || IsControl(c.code)) {
      out += c.code <= 0xff ? fmt::format("\\x{:02x}", c.code) : fmt::format("\\u{:04x}", c.code);
    } else {
      out += c.bytes;
    }
  }
  return out;
}

}  // namespace

Character TakeCharacter(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  int32_t code = bytes[0];
  const ssize_t length = code < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &code);
  const Character taken{length > 0 ? code : bytes[0], text.substr(0, length > 0 ? length : 1),
                        length <= 0};
  text.remove_prefix(taken.bytes.size());
  return taken;
}

bool IsControl(int32_t code) {
  if (code < 0x7f) return code < ' ';
  return code <= 0x9f || code == 0x61c || code == 0x200e || code == 0x200f ||
         (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

size_t Utf8Length(std::string_view text) {
  if (text.empty()) return 0;
  const Character first = TakeCharacter(text);
  return first.malformed ? 0 : first.bytes.size();
}

bool IsUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  while (!text.empty()) {
    if (TakeCharacter(text).malformed) return false;
  }
  return true;
}

std::string ValidUtf8(std::string_view text) {
  if (IsUtf8(text) && text.find('\0') == text.npos) return std::string(text);
  std::string out;
  while (!text.empty()) {
    const Character c = TakeCharacter(text);
    out += c.malformed || c.code == 0 ? "\ufffd" : c.bytes;
  }
  return out;
}

std::string Printable(std::string_view text) { return Escaped(text, false); }

std::string PrintableLines(std::string_view text) { return Escaped(text, true); }

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) width += WidthOf(TakeCharacter(text).code);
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
    const Character c = TakeCharacter(text);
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
