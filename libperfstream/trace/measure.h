// From a trace and rules to a result.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "trace/notes.h"
#include "trace/rules.h"

namespace perfstream {

constexpr std::string_view kScenarioLabel = "scenario";

struct TraceMeasurement {
  // It fails if the tracer lost events or a metric has no samples. Its run follows from the trace.
  Result result;
  std::vector<std::string> silent_processes;  // those that lacked an event that a metric needs
};

// Without metrics in `rules`, counts each kind of event. Throws if the trace cannot be read, or the
// rules name a field or a process that is not there.
TraceMeasurement MeasureTrace(const std::string& directory, const TraceRules& rules,
                              const TraceNotes& notes, Doubts& doubts);

}  // namespace perfstream
