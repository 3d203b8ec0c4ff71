// On a shared runner most noise belongs to the run: a slow machine slows every test in it. The
// other tests of a suite show how slow each run was, and what remains is the test's own.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stats/shift.h"

namespace perfstream {

// For each test, its shift without the part that the rest of the suite predicts. There is none
// where that explains little, or where the suite moved further than its runs differ. A change to
// every test cancels here, so this can add to the plain estimate but never replace it.
std::vector<std::optional<Shift>> ShiftsWithoutRunEffects(std::span<const Scaled> suite);

}  // namespace perfstream
