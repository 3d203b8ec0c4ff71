// Subunit v1, for Buildbot.
#pragma once

#include "model/result.h"

namespace perfstream {

// To C's stdout, as libsubunit has it. Leaves out sound markers, and results that are there only
// to be compared with.
void WriteV1(const Result& result);

}  // namespace perfstream
