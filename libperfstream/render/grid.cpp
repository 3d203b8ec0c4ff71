#include "render/grid.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/io.h"
#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"
#include "json/json_writer.h"
#include "render/escape.h"

namespace perfstream {
namespace {

constexpr size_t kGap = 2;
// On a narrow screen, text is first shortened to the comfortable width. Then expendable columns go,
// and only after that is text shortened further.
constexpr size_t kComfortableWidth = 36;
constexpr size_t kLeastWidth = 8;

std::vector<Cell> HeaderOf(const Grid& grid) {
  std::vector<Cell> header;
  header.reserve(grid.columns.size());
  for (const Column& column : grid.columns)
    header.push_back({column.title, Cell::kText, Tone::kFaint});
  return header;
}

size_t TotalWidth(const std::vector<size_t>& widths) {
  size_t total = 0;
  for (const size_t width : widths) total += width > 0 ? width + kGap : 0;
  return total - std::min(total, kGap);
}

// Narrows the widest columns of text, but never figures.
void Narrow(const Grid& grid, size_t room, size_t least, std::vector<size_t>& widths) {
  for (size_t total = TotalWidth(widths); total > room; --total) {
    size_t* widest = nullptr;
    for (size_t i = 0; i < widths.size(); ++i) {
      widths[i] = std::min(widths[i], room);
      if (!grid.columns[i].right_aligned && widths[i] > (widest ? *widest : least))
        widest = &widths[i];
    }
    if (!widest || TotalWidth(widths) <= room) return;
    --*widest;
  }
}

// 0 for a column that is left out.
std::vector<size_t> ColumnWidths(const Grid& grid, size_t room) {
  std::vector<size_t> natural;
  natural.reserve(grid.columns.size());
  for (const Column& column : grid.columns)
    natural.push_back(DisplayWidth(Printable(column.title)));
  for (const std::vector<Cell>& row : grid.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      natural[i] = std::max(natural[i], DisplayWidth(Printable(row[i].text)));
    }
  }
  while (room > 0) {
    std::vector<size_t> widths = natural;
    Narrow(grid, room, kComfortableWidth, widths);
    size_t dropped = natural.size();
    for (size_t i = 0; i < natural.size(); ++i) {
      const int highest = dropped < natural.size() ? grid.columns[dropped].expendable : 1;
      if (natural[i] > 0 && grid.columns[i].expendable >= highest) dropped = i;
    }
    if (TotalWidth(widths) <= room || dropped == natural.size()) {
      Narrow(grid, room, kLeastWidth, widths);
      return widths;
    }
    natural[dropped] = 0;
  }
  return natural;
}

std::string RenderText(const Grid& grid, const Screen& screen) {
  const std::vector<size_t> widths = ColumnWidths(grid, screen.width);
  std::string out;
  const auto add_line = [&](const std::vector<Cell>& row) {
    size_t blanks = 0;  // held back, so that no line ends in them
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string text = Abbreviate(Printable(row[i].text), widths[i]);
      const size_t padding = widths[i] - DisplayWidth(text);
      const bool right = grid.columns[i].right_aligned;
      blanks += right ? padding : 0;
      if (!text.empty())
        out.append(std::exchange(blanks, 0), ' ') += Paint(text, row[i].tone, screen);
      blanks += kGap + (right ? 0 : padding);
    }
    out += '\n';
  };
  add_line(HeaderOf(grid));
  for (const std::vector<Cell>& row : grid.rows) add_line(row);
  return out;
}

std::string RenderMarkdown(const Grid& grid) {
  std::string out;
  const auto add_line = [&](const std::vector<Cell>& row) {
    for (const Cell& cell : row) {
      const std::string text = MarkdownText(cell.text);
      out +=
          fmt::format("| {0}{1}{0} ", cell.tone == Tone::kBad && !text.empty() ? "**" : "", text);
    }
    out += "|\n";
  };
  add_line(HeaderOf(grid));
  for (const Column& column : grid.columns) out += column.right_aligned ? "|--:" : "|:--";
  out += "|\n";
  for (const std::vector<Cell>& row : grid.rows) add_line(row);
  return out;
}

std::string RenderCsv(const Grid& grid) {
  std::string out;
  const auto add_line = [&](const std::vector<Cell>& row) {
    for (const Cell& cell : row) out.append(&cell == row.data() ? "" : ",") += CsvField(cell.text);
    out += '\n';
  };
  add_line(HeaderOf(grid));
  for (const std::vector<Cell>& row : grid.rows) add_line(row);
  return out;
}

struct CellValue {
  const Cell& cell;
  std::string text() const { return CellJson(cell); }
};

std::string RenderJson(const Grid& grid) {
  std::string out;
  for (const std::vector<Cell>& row : grid.rows) {
    JsonObject object;
    for (size_t i = 0; i < row.size(); ++i) object.Add(grid.columns[i].title, CellValue{row[i]});
    out += object.text() + '\n';
  }
  return out;
}

}  // namespace

Screen Screen::OfStandardOutput() {
  Screen screen;
  screen.terminal = StandardOutput().IsTerminal();
  screen.colour =
      screen.terminal && Environment("NO_COLOR").empty() && Environment("TERM") != "dumb";
  winsize size{};
  if (screen.terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) screen.width = size.ws_col;
  if (const int64_t columns = ParseInteger(Environment("COLUMNS")).value_or(0); columns > 0) {
    screen.width = columns;
  }
  return screen;
}

std::string Paint(std::string_view text, Tone tone, const Screen& screen) {
  constexpr const char* kCodes[] = {"", "2", "1", "32", "33", "1;31"};
  if (!screen.colour || tone == Tone::kPlain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<int>(tone)], text);
}

Cell NumberCell(std::optional<double> value) {
  return value ? Cell{FormatExact(*value), Cell::kNumber} : Cell{"", Cell::kNull};
}

void DropEmptyColumns(Grid& grid) {
  for (size_t i = grid.columns.size(); i-- > 0;) {
    const auto filled = [&](const std::vector<Cell>& row) { return !row[i].text.empty(); };
    if (std::any_of(grid.rows.begin(), grid.rows.end(), filled)) continue;
    grid.columns.erase(grid.columns.begin() + i);
    for (std::vector<Cell>& row : grid.rows) row.erase(row.begin() + i);
  }
}

std::string RenderGrid(const Grid& grid, Format format, const Screen& screen) {
  switch (format) {
    case Format::kMarkdown:
      return RenderMarkdown(grid);
    case Format::kCsv:
      return RenderCsv(grid);
    case Format::kJson:
      return RenderJson(grid);
    default:
      return RenderText(grid, screen);
  }
}

std::string CellJson(const Cell& cell) {
  if (cell.type == Cell::kNull) return "null";
  const std::optional<double> number =
      cell.type == Cell::kNumber ? ParseNumber(cell.text) : std::nullopt;
  if (!number) return JsonText(cell.text);
  // An integer may have more digits than a double.
  const std::optional<int64_t> integer = ParseInteger(cell.text);
  return integer ? JsonText(*integer) : JsonText(*number);
}

}  // namespace perfstream
