// Keeps users' text as text in each kind of output.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

// At most `bytes` long, with an ellipsis in the middle, since names differ at both ends.
std::string Clip(std::string_view text, size_t bytes);

// For HTML, SVG and XML, in content and in quoted attributes.
std::string XmlText(std::string_view text);

// One line that cannot format, link, mention anybody, start a quick action or end a table's cell.
std::string MarkdownText(std::string_view text);
// A fenced block that `text` cannot leave.
std::string MarkdownBlock(std::string_view text, std::string_view language = "");

// Quoted where needed. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string CsvField(std::string_view text);

}  // namespace perfstream
