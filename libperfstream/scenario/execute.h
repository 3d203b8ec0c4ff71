// Executing a scenario: its servers, clients and input, from start to the end of what is measured.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenario/plan.h"
#include "scenario/processes.h"
#include "trace/notes.h"

namespace perfstream {

// Gives the words to put before the command of the server or client of this name.
using CommandPrefix = std::function<std::vector<std::string>(const std::string& name)>;

// Leaves the processes running, and adds to `notes` as it goes. Throws ProcessFailure.
void ExecuteScenario(const ScenarioPlan& plan, const std::string& prefix,
                     std::map<std::string, std::optional<std::string>> environment,
                     ScenarioProcesses& processes, TraceNotes& notes,
                     const CommandPrefix& command_prefix = nullptr);

}  // namespace perfstream
