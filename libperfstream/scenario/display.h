// The X display that outermost servers draw on, and whether a Wayland server answers.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "scenario/processes.h"

namespace perfstream {

// The variables that lead to a working X display: none if the user has one, else an Xvfb's, which
// it starts. `injector` is the program that can tell.
std::map<std::string, std::optional<std::string>> ProvideDisplay(ScenarioProcesses& processes,
                                                                 const std::string& injector,
                                                                 int width, int height);

// Whether a request comes back answered. A server's socket appears well before that.
bool WaylandAnswers(const std::string& socket_path);

}  // namespace perfstream
