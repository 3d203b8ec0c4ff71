// Which values cannot be measurements.
//
// A benchmark that breaks often prints 0 or -1, which would count as a great improvement. Yet zero
// is right for allocations, for a pause that never came, and for a time below the clock's tick. So
// the unit alone does not decide: a value is impossible only beside what the series usually gives.
#pragma once

#include <string_view>

#include "model/result.h"

namespace perfstream {

// A time, or a rate of which more is better.
bool IsSpeed(std::string_view unit, Better better);

// True of a speed of zero or less, and of a negative size, where `usual` is positive and, for a
// zero, more than two ticks of `resolution`.
bool IsImpossible(double value, double usual, std::string_view unit, Better better,
                  double resolution);

}  // namespace perfstream
