// A profile in any of the formats that perfstream reads.
#pragma once

#include "base/io.h"
#include "profile/profile.h"

namespace perfstream {

constexpr size_t kMaxProfileFileBytes = size_t{256} << 20;

// pprof, .cpuprofile, callgrind or folded stacks. Throws at one that is damaged or has no samples.
Profile ReadProfile(Input input);

}  // namespace perfstream
