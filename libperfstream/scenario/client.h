// A traced Wayland client with one window.
#pragma once

#include "scenario/behavior.h"

namespace perfstream {

// Returns when the window is closed. Throws if there is no server, or it goes away.
void RunClient(Behavior behavior, double work_seconds);

}  // namespace perfstream
