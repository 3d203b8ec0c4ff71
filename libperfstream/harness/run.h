// Runs a plan. See perfstream-run(1).
#pragma once

#include <optional>
#include <string>

#include "base/progress.h"
#include "harness/plan.h"
#include "model/stream.h"
#include "policy/policy.h"

namespace perfstream {

struct RunOptions {
  bool until_decided = false;
  std::optional<int> most_runs;  // until decided
  std::optional<double> budget;  // seconds
  double least_seconds = 0;      // until decided
  Policy policy;
  std::vector<Label> labels;  // for every result
};

// Throws Interrupted, once the results so far are written and nothing is left running.
void RunPlan(Plan plan, const RunOptions& options, ResultWriter& out, Progress& progress,
             Doubts& doubts);

// A new name for a stream that would otherwise be lost, in a directory that exists.
std::string NewStreamFile();

}  // namespace perfstream
