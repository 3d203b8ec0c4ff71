// UTF-8, and how it shows on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

// The length of the well-formed character that starts `text`, or 0.
size_t Utf8Length(std::string_view text);
bool IsUtf8(std::string_view text);
void AppendUtf8(char32_t code, std::string& out);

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
