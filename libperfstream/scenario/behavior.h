// When perfstream-client draws a frame.
#pragma once

#include <string>
#include <vector>

namespace perfstream {

enum class Behavior { kSwapOnInput, kContinuous, kIdle };

inline std::vector<std::string> BehaviorNames() { return {"swap_on_input", "continuous", "idle"}; }

}  // namespace perfstream
