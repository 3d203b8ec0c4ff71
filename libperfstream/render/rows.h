// What every view of a stream shows: a row per test, metric and set of labels.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "model/runs.h"
#include "render/grid.h"

namespace perfstream {

// Points into the results that it was made from.
struct Row {
  const Result* result = nullptr;
  const Metric* metric = nullptr;    // null for a test without metrics
  const Verdict* verdict = nullptr;  // null unless it was checked
  Runs runs;
  double median = 0;   // of the runs; NaN without any
  bool judged = true;  // false where the verdict only compares, and no gate gave it

  Grade grade() const;  // kFail too if the measurement failed
  // In percent, positive where it got worse; 0 without a comparison.
  double worsening() const;
  // "fail", "warn", "pass", "improved", "new", "missing", "broken", "skip"..., or empty.
  std::string_view word() const;
  Tone tone() const;
  // Why, in one line.
  std::string reason() const;
};

// From a Merger's results, in their order, without sound markers.
std::vector<Row> RowsOf(const std::vector<Result>& results);
void SortWorstFirst(std::vector<Row>& rows);

// "FAIL: 1 regressed, 2 warnings, 30 unchanged".
std::string SummaryLine(const std::vector<Row>& rows);

// The labels that all rows share, and the keys of the others but for those of the run.
Labels SharedLabels(const std::vector<Row>& rows);
std::vector<std::string> VaryingKeys(const std::vector<Row>& rows);

// The fewest keys that tell the rows of one test and metric apart, beside `given`.
std::vector<std::string> DistinguishingKeys(const std::vector<Row>& rows,
                                            std::string_view given = {});

// "+5.1% to +9.4%", or nothing if the noise is unknown.
std::string FormatInterval(const Verdict& verdict);

// "host=mac-1 llvm=20".
std::string LabelText(const Labels& labels, const std::vector<std::string>& keys);

}  // namespace perfstream
