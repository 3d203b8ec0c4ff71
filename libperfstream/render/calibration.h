// A proposed policy, and the replay of any policy, as text.

#pragma once

#include <span>
#include <string>

#include "history/series.h"
#include "policy/policy.h"
#include "render/grid.h"

namespace perfstream {

// A commented policy file, which keeps the `match`, `repositories` and renames of `existing`.
// Throws if no series has enough measurements to learn from.
std::string ProposePolicy(std::span<const Series> series, const Policy& existing);

// The merges that `policy` would have blocked. Throws if there were none to judge.
std::string RenderReplay(std::span<const Series> series, const Policy& policy,
                         const Screen& screen);

}  // namespace perfstream
