// The well-known JSON. See perfstream-formats(5).
#pragma once

#include <string>

#include "model/result.h"

namespace perfstream {

// One line for a single result, with its newline. Keys, most left out when empty:
//   test, status, reason, run, ordinal, suite, origin, role, labels, tags, metrics
//   metric:  name, unit, better, gated (only if false), samples, summary, verdict
//   summary: n, median, mean, min, max, stddev, percentiles (an object such as {"95": 1.5})
//   verdict: grade, finding, reason, baseline, value, statistic, change, low, high, baseline_runs,
//            baseline_labels, remedy, accepted (a list)
std::string ResultJson(const Result& result);

std::string LabelsJson(const Labels& labels);

}  // namespace perfstream
