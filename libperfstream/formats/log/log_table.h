// A table of figures in a log, with columns set apart by spaces or by bars.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/log/log_figure.h"

namespace perfstream {

class LogTable {
 public:
  struct Cell {
    std::string metric;
    std::string unit;  // its own, else its column's
    LogFigure figure;
  };
  struct Row {
    std::string test;  // a name, or parameters in parentheses
    std::vector<Cell> cells;
  };

  // The first `keys` columns say what was measured. Throws if there are no others.
  LogTable(std::string_view header, size_t keys, DecimalMark decimal);

  std::optional<Row> ParseRow(std::string_view line) const;
  // Names that a single space sets apart may be one column or several, and the first row tells.
  void FitTo(std::string_view line);
  // Whether the line has a cell for each column, be they figures or not.
  bool HasShapeOfRow(std::string_view line) const;
  // A line such as ----+----.
  static bool IsRuling(std::string_view line);

 private:
  std::vector<std::string> SplitRow(std::string_view line) const;
  bool ReadCell(std::string_view text, Cell& cell) const;

  std::vector<Cell> columns_;
  std::vector<Cell> narrow_columns_;  // a name for each word, until a row has decided
  size_t keys_;
  DecimalMark decimal_;
  bool barred_;
};

}  // namespace perfstream
