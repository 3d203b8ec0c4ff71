// The CPUs that commands are pinned to.
#pragma once

#include <string_view>
#include <vector>

namespace perfstream {

// From a list such as "0,2-3", in order. Throws unless this process may use every one.
std::vector<int> ParseCpus(std::string_view list);

}  // namespace perfstream
