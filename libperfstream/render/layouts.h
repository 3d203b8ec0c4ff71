// The ways in which rows are laid out as a grid.
#pragma once

#include <string>
#include <vector>

#include "render/grid.h"
#include "render/rows.h"

namespace perfstream {

// For people, in the rows' order.
Grid ListLayout(const std::vector<Row>& rows, bool sparklines);

// For programs: fixed columns at full precision, then every label.
Grid RecordLayout(const std::vector<Row>& rows);

// A column for each value of the label `key`, with ratios to the first. Throws if no row has it.
Grid SideBySideLayout(const std::vector<Row>& rows, const std::string& key, bool for_people);

// Each test's fitted growth, with a column for each value of `key` if that is given.
Grid GrowthLayout(const std::vector<Row>& rows, const std::string& key);

}  // namespace perfstream
