// UTF-8, and how it shows on a terminal. What a character is, and how wide, comes from utf8proc.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfstream {

struct Character {
  int32_t code;
  std::string_view bytes;
  bool malformed;  // Then it is one byte, and `code` is that byte.
};
// Takes the first character off `text`, which must not be empty.
Character TakeCharacter(std::string_view& text);

// Whether a terminal acts on it instead of showing it: the C0 and C1 controls, Unicode's line
// breaks, and the marks and overrides that reorder a line.
bool IsControl(int32_t code);

// The length of the well-formed character that starts `text`, or 0.
size_t Utf8Length(std::string_view text);
bool IsUtf8(std::string_view text);

// Replaces malformed bytes and NUL with U+FFFD.
std::string ValidUtf8(std::string_view text);

// One harmless line: control characters and malformed bytes become escapes such as \x1b.
std::string Printable(std::string_view text);
// The same, keeping newlines and tabs.
std::string PrintableLines(std::string_view text);

// Columns on a terminal.
size_t DisplayWidth(std::string_view text);
// At most `width` columns, with an ellipsis in the middle.
std::string Abbreviate(std::string_view text, size_t width);

}  // namespace perfstream
