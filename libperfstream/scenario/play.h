// Playing a scenario: its servers, clients and input, from start to the end of what is measured.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenario/plan.h"
#include "scenario/stage.h"
#include "trace/notes.h"

namespace perfstream {

// Leaves the processes running, and adds to `notes` as it goes. Throws ProcessFailure.
void Play(const ScenarioPlan& plan, const std::string& prefix,
          std::map<std::string, std::optional<std::string>> environment, Stage& stage,
          TraceNotes& notes);

}  // namespace perfstream
