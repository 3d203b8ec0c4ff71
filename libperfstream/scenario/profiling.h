// A profile of a scenario's servers and clients. It takes a run of its own, which is not traced.
#pragma once

#include <string>

#include "scenario/plan.h"

namespace perfstream {

// Encoded for a result, with each process as a root. Throws if the run or the sampling fails.
std::string ProfileScenario(const ScenarioPlan& plan, const std::string& prefix);

}  // namespace perfstream
