// Keeps users' text as text in each kind of output.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

// With its quotes.
std::string JsonString(std::string_view text);
// NaN and the infinities become the strings "NaN", "Infinity" and "-Infinity".
std::string JsonNumber(double value);

// For HTML, SVG and XML, in content and in quoted attributes.
std::string XmlText(std::string_view text);

// One line that cannot format, link, mention anybody, start a quick action or end a table's cell.
std::string MarkdownText(std::string_view text);
// A fenced block that `text` cannot leave.
std::string MarkdownBlock(std::string_view text, std::string_view language = "");

// Quoted where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string CsvField(std::string_view text);

}  // namespace perfstream
