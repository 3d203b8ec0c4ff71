// The policy's intended slowdowns.
//
// An acceptance stays in the file after its change is merged, and would then excuse a second
// slowdown of the same size. So it is spent once the baseline holds the slowdown. Its `from` shows
// that, or else the baseline's own verdict, or else the policy as it stood at the baseline's
// commit.
#pragma once

#include "gate/check.h"

namespace perfstream {

struct Acceptable {
  MetricId id;
  std::string_view metric;  // "time" where the id says "time:p99"
  std::string_view unit;
  Better better = Better::kLower;
  double fail_limit = 0;             // in percent
  double baseline = 0;               // the figure that it was compared with
  const Verdict* earlier = nullptr;  // what the baseline itself was given
};

// Passes a worsening that is accepted, and lists the acceptances that the value now holds.
void ApplyAcceptances(const Acceptable& subject, const CheckOptions& options, Verdict& verdict);

// The lines after "[[accept]]" and its subject that would pass this verdict. `from` may be empty.
std::string AcceptanceLines(const Verdict& verdict, Better better, std::string_view from);

}  // namespace perfstream
