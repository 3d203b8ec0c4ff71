// The words of verdicts, and the lines of policy that would accept a failure.
#pragma once

#include <string>

#include "model/result.h"
#include "policy/policy.h"
#include "stats/evidence.h"

namespace perfstream {

// What happened and how sure that is. `verdict` has its figures already.
std::string DescribeEvidence(const Evidence& evidence, const Verdict& verdict, const Metric& metric,
                             const Limits& limits);

// "baseline: 1a2b3c4d on main, 3 days old; llvm was 19, is 20", or as much of that as is known.
std::string DescribeBaseline(const Labels& baseline, const Labels& candidate);

// "commit 1a2b3c4d" reads better than all forty digits.
std::string_view ShortCommit(std::string_view commit);

// "[[KIND]]", and the lines that name the test, and the metric and machine where they are given.
std::string PolicyEntry(std::string_view kind, std::string_view test, std::string_view metric,
                        const Labels& machine);

// As a policy writes it: 5 or "16.7 ms".
std::string PolicyQuantity(double value, std::string_view unit);

}  // namespace perfstream
