// The words of verdicts.
#pragma once

#include <string>

#include "model/result.h"
#include "model/verdict_text.h"
#include "policy/policy.h"
#include "policy/writing.h"
#include "stats/evidence.h"

namespace perfstream {

// What happened and how sure that is. `verdict` has its figures already.
std::string DescribeEvidence(const Evidence& evidence, const Verdict& verdict, const Metric& metric,
                             const Limits& limits);

}  // namespace perfstream
