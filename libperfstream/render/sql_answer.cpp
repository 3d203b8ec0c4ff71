#include "render/sql_answer.h"

#include <utility>

namespace perfstream {

Grid GridOf(SqlAnswer answer) {
  Grid grid;
  for (std::string& title : answer.columns) grid.columns.push_back({std::move(title)});
  for (std::vector<SqlCell>& row : answer.rows) {
    std::vector<Cell>& cells = grid.rows.emplace_back();
    cells.reserve(row.size());
    for (SqlCell& given : std::exchange(row, {})) {
      if (given.type == SqlCell::kNumber) grid.columns[cells.size()].right_aligned = true;
      Cell& cell = cells.emplace_back(Cell{std::move(given.text)});
      if (given.type == SqlCell::kNumber) cell.type = Cell::kNumber;
      if (given.type == SqlCell::kNull) cell.type = Cell::kNull;
    }
  }
  return grid;
}

}  // namespace perfstream
