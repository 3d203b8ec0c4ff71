// The labels that say on which machine a result was measured. See perfstream-label(1).
#pragma once

#include <vector>

#include "model/labels.h"

namespace perfstream {

// host, cpu, cores, memory, os, arch and kernel: stable facts only. A runner that is thrown away
// after its job would never find a baseline under its own name, so its `host` is named after its
// hardware, and its own name becomes `runner`.
std::vector<Label> HostLabels();

}  // namespace perfstream
