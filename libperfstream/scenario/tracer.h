// An LTTng session with a daemon of its own, which sees no other scenario's processes.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenario/plan.h"
#include "scenario/processes.h"

namespace perfstream {

class Tracer {
 public:
  explicit Tracer(ScenarioProcesses& processes);

  // Before the processes that are to be traced.
  void Start(const ScenarioPlan& plan);
  // Returns once the trace is complete. Does nothing unless it is tracing.
  void Finish();

  std::string trace_directory() const { return home_ + "/trace"; }
  // What a process needs in order to be traced.
  std::map<std::string, std::optional<std::string>> environment() const;

 private:
  ChildOptions AsTracingUser(const std::vector<std::string>& arguments) const;
  bool Succeeds(std::vector<std::string> arguments, const Redirect& errors);
  void Control(const std::vector<std::string>& arguments);

  ScenarioProcesses& processes_;
  std::string home_;
  bool tracing_ = false;
};

}  // namespace perfstream
