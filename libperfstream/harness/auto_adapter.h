// The adapter "auto": whichever one reads the command's output.
#pragma once

#include <vector>

#include "harness/plan.h"
#include "harness/prepared_version.h"

namespace perfstream {

// Runs each such case once on the versions, which have started. Unless they all print one known
// format, the case is left without an adapter, and is simply timed.
void ChooseAdapters(const std::vector<PreparedVersion*>& versions, std::vector<Case>& cases,
                    Progress& progress);

}  // namespace perfstream
