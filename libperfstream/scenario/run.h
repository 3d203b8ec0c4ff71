// From a scenario to its results.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/result.h"
#include "scenario/plan.h"
#include "trace/notes.h"

namespace perfstream {

struct ScenarioOptions {
  std::string prefix;  // the root of perfstream's installation
  std::string keep;    // a new or empty directory for the trace and the logs
  bool profile = false;
  // Called after a complete run, before the trace is removed.
  std::function<void(const std::string& trace, const TraceNotes&)> read_trace;
};

// What goes wrong in the run is a failed result. An adapter's markers are among the results.
// Throws Interrupted after CatchInterrupts; nothing is left running in any case.
std::vector<Result> RunScenario(const ScenarioPlan& plan, const ScenarioOptions& options,
                                Doubts& doubts);

}  // namespace perfstream
