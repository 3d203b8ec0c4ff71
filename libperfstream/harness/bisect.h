// Finds the commit at which a metric moved. See perfstream-bisect(1).
#pragma once

#include <string>

#include "harness/plan.h"
#include "policy/policy.h"

namespace perfstream {

struct BisectOptions {
  Wishes wishes;     // with the two ends as its revisions, the older first
  std::string test;  // a glob; empty for any
  std::string metric;
  Policy policy;
};

struct Bisection {
  bool found = false;  // one commit
  std::string report;
};

Bisection Bisect(const BisectOptions& options);

}  // namespace perfstream
