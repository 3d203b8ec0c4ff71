// A table for people, as text or Markdown: its labels, grids, notes and summary.
#pragma once

#include "render/rows.h"
#include "render/table.h"

namespace perfstream {

std::string RenderForPeople(const std::vector<Row>& rows, const TableOptions& options);

}  // namespace perfstream
