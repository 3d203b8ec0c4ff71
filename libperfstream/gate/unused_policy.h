// Names the lines of the policy that did nothing, since a misspelt budget looks like one that
// holds.
//
// One policy often serves several machines, suites and shards, and a note that is always there goes
// unread. So an entry is excused where the baseline knows its test, its labels are another
// machine's, or the run's scope leaves its test out. What remains is a note, and a warning only if
// it is a budget that comes close to a real name.
#pragma once

#include "gate/baseline_source.h"
#include "gate/scopes.h"

namespace perfstream {

void NameUnusedEntries(const Policy& policy, const std::vector<Result>& run,
                       const BaselineSource& baselines, const RunScopes& scopes, Doubts& doubts);

}  // namespace perfstream
