// Any rows and columns, in each plain format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfstream {

enum class Format { kText, kMarkdown, kCsv, kJson, kJunit, kPolicy };

struct Screen {
  size_t width = 0;  // 0 for no limit
  bool terminal = false;
  bool colour = false;

  // Respects NO_COLOR, TERM and COLUMNS.
  static Screen OfStandardOutput();
};

// From kGood on, a tone is a judgement and has a colour.
enum class Tone { kPlain, kFaint, kStrong, kGood, kWarning, kBad };

std::string Paint(std::string_view text, Tone tone, const Screen& screen);

struct Cell {
  std::string text;  // raw: each format escapes it
  enum { kText, kNumber, kNull } type = kText;
  Tone tone = Tone::kPlain;
};

// At full precision; null without a value.
Cell NumberCell(std::optional<double> value);
std::string CellJson(const Cell& cell);

struct Column {
  std::string title;
  bool right_aligned = false;
  // On a narrow screen, columns with a positive value go, highest first.
  int expendable = 0;
};

struct Grid {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

void DropEmptyColumns(Grid& grid);

// JSON is an object per row and line.
std::string RenderGrid(const Grid& grid, Format format, const Screen& screen = {});

}  // namespace perfstream
