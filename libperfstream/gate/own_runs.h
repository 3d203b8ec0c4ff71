// Keeps a run from being its own baseline, as it is when a job saves its results before it checks
// them, or checks a result file that a failed benchmark left from the last time.
#pragma once

#include "gate/baseline_source.h"

namespace perfstream {

// Whether any run id occurs in both.
bool ShareRunIds(const Result& first, const Result& second);

// The baseline's runs without those that `result` holds too. If that leaves none, it gives them all
// and warns. `runs` are those of the result's own metric.
Runs OtherRuns(const Baseline& baseline, const Result& result, const Runs& runs,
               Statistic statistic, Doubts& doubts);

}  // namespace perfstream
