// The suite as a whole: the geometric mean of its changes, on each machine and for each version.
//
// It shows a slowdown that is spread so thinly that no test passes its limit. Times and rates make
// one mean, since both measure speed. Other kinds, such as allocations, seldom move and would only
// dilute it, so they count only in a suite without speeds.
#pragma once

#include <deque>

#include "gate/metric_check.h"

namespace perfstream {

// The id of the test that the gate adds where the policy's [overall] warns or fails.
constexpr std::string_view kOverallTest = "perfstream.overall";

// Fills in `checked.overall`, and returns any such tests. The checks are those of
// `checked.weighed`.
std::vector<Result> JudgeOverall(const std::vector<MetricCheck*>& checks,
                                 const CheckOptions& options, Checked& checked);

}  // namespace perfstream
