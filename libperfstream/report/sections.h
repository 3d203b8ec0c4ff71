// The parts of a report's first page, as HTML. Each is empty if it has nothing to show.
#pragma once

#include <string>
#include <vector>

#include "history/series.h"
#include "render/rows.h"
#include "report/html.h"

namespace perfstream {

// A table of all rows, worst first, and a card for each one that did not pass.
std::string VerdictSection(std::vector<ResultRow> rows, const std::string& title);

// For each test with an explanation: its lines, and a differential flame graph.
std::string WhySection(std::vector<ResultRow> rows);

// How tests grow with their scale, then the tests that were measured under several sets of labels.
std::string ComparisonSection(std::vector<ResultRow> rows);

struct HistorySection {
  std::string banner;
  std::string html;
  std::vector<html::File> pages;  // one for each test
};
HistorySection HistorySectionOf(const std::vector<Series>& series);

}  // namespace perfstream
