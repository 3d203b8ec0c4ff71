#include "formats/common/csv.h"

#include <algorithm>

#include "base/text.h"

namespace perfstream {
namespace {

// Takes a quoted field's text up to its closing quote. False if there is none.
bool TakeQuoted(std::string_view& text, std::string& field) {
  for (size_t quote; (quote = text.find('"')) != text.npos; field += '"') {
    field += text.substr(0, quote);
    text.remove_prefix(quote + 1);
    if (!Consume(text, "\"")) return true;
  }
  field.append(text) += '\n';
  return false;
}

// Adds a line's fields. With `within_quotes`, the line goes on with the last field.
bool SplitLine(std::string_view text, char delimiter, bool within_quotes,
               std::vector<std::string>& fields) {
  for (;; within_quotes = false) {
    if (!within_quotes) {
      fields.emplace_back();
      while (text.starts_with(' ')) text.remove_prefix(1);
    }
    if ((within_quotes || Consume(text, "\"")) && !TakeQuoted(text, fields.back())) return false;
    const size_t end = text.find(delimiter);
    fields.back() += Trim(text.substr(0, end));
    if (end == text.npos) return true;
    text.remove_prefix(end + 1);
  }
}

}  // namespace

bool SplitCsv(std::string_view text, char delimiter, std::vector<std::string>& fields) {
  fields.clear();
  return text.size() <= kMaxCsvRowBytes && SplitLine(text, delimiter, false, fields);
}

void SplitCsvRow(std::string_view line, LineReader& lines, bool in_log, char delimiter,
                 size_t width, std::vector<std::string>& fields) {
  const size_t first_line = lines.number();
  std::string scratch;
  size_t size = line.size();
  for (bool whole = SplitCsv(line, delimiter, fields); !whole;) {
    if (size > kMaxCsvRowBytes) {
      throw Error("{}:{}: a row is longer than the limit of {} MiB", lines.name(), first_line,
                  kMaxCsvRowBytes >> 20);
    }
    if (!lines.Next(line)) throw Error("{}:{}: a quote is never closed", lines.name(), first_line);
    size += line.size() + 1;
    if (in_log) line = CleanLogLine(line, scratch);
    whole = size <= kMaxCsvRowBytes && SplitLine(line, delimiter, true, fields);
  }
  while (fields.size() > width && fields.back().empty()) fields.pop_back();
}

bool ReadCsvRow(LineReader& lines, char delimiter, size_t width, std::vector<std::string>& fields) {
  for (std::string_view line; lines.Next(line);) {
    SplitCsvRow(line, lines, false, delimiter, width, fields);
    if (!std::ranges::all_of(fields, &std::string::empty)) return true;
  }
  return false;
}

}  // namespace perfstream
