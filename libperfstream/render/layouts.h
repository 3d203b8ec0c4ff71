// The ways in which rows are laid out as a grid. Columns that are empty in every row are still
// there.
#pragma once

#include <string>
#include <vector>

#include "render/grid.h"
#include "render/rows.h"

namespace perfstream {

// Of a commit's subject in a table.
constexpr size_t kSubjectColumns = 50;

// One character, for a height from 0 to 1.
std::string_view Bar(double height);

// "2.50×", or nothing if the ratio is not finite.
std::string FormatRatio(double ratio);

// For people, in the rows' order. The first column is the verdict and the second is the test.
Grid ListLayout(const std::vector<ResultRow>& rows, bool sparklines);

// For programs: fixed columns at full precision, then every label.
Grid RecordLayout(const std::vector<ResultRow>& rows);

// A column for each value of the label `key`, with ratios to the first. Throws if no row has it.
Grid SideBySideLayout(const std::vector<ResultRow>& rows, const std::string& key, bool for_people);

// Each test's fitted growth, with a column for each value of `key` if that is given.
Grid GrowthLayout(const std::vector<ResultRow>& rows, const std::string& key);

}  // namespace perfstream
