// Finds the tests that only some of the runs hold, as when a benchmark crashes half way in most.
//
// Counting runs is not enough, since many tools choose the number for each test. A test is
// therefore incomplete only on better evidence: a neighbour from the same invocation is in more
// invocations; or the neighbours kept the number of runs that all had in the baseline; or a run
// skipped it. perfstream-run stops each test when it is decided and reports gaps itself, so its
// results, which have a round, are left alone.
#pragma once

#include <deque>

#include "gate/metric_check.h"
#include "gate/scopes.h"

namespace perfstream {

void MarkIncomplete(std::deque<MetricCheck>& checks, const std::vector<Result>& run,
                    const RunScopes& scopes, const Policy& policy);

}  // namespace perfstream
