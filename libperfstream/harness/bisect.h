// Finds the commit at which a metric moved. See perfstream-bisect(1).
//
// Unlike a failing test, a slow one gives no sure answer, and one wrong step blames an innocent
// commit. So no commit is compared with a remembered figure: each takes turns with the older end
// until the gate, with its limit set to half of the whole change, has settled. The commit that is
// found must then show its step again in fresh runs. `git bisect run` was rejected because it has
// one commit checked out at a time, and takes over the user's checkout.
#pragma once

#include <string>

#include "base/progress.h"
#include "harness/plan.h"
#include "policy/policy.h"

namespace perfstream {

struct BisectOptions {
  PlanOptions plan;  // with the two ends as its revisions, the older first
  std::string test;  // a glob; empty for any
  std::string metric;
  Policy policy;
  bool no_explanation = false;
};

struct Bisection {
  bool found = false;  // one commit
  std::string report;
};

Bisection Bisect(const BisectOptions& options, Progress& progress, Doubts& doubts);

}  // namespace perfstream
