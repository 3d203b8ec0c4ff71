// V8's .cpuprofile, as `node --cpu-prof` writes it.
#pragma once

#include "json/json.h"
#include "profile/profile.h"

namespace perfstream {

// V8 gives lines only for the leaf of a stack.
Profile ReadCpuprofile(const Json& file);

}  // namespace perfstream
