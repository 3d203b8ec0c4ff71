// Tells a ramp from a staircase.
#pragma once

#include <span>
#include <vector>

#include "stats/levels.h"

namespace perfstream {

// The segments from `first` to `last` are really one level, a straight ramp, and another level.
struct Ramp {
  size_t first = 0;
  size_t last = 0;
  size_t begin = 0;  // the last value at the old level
  size_t end = 0;    // the first at the new
  double before = 0;
  double after = 0;
};

// Oldest first. Two ramps share at most one segment.
std::vector<Ramp> FindRamps(std::span<const double> scaled, const Levels& levels);

// Turns residuals from the flat segments into residuals from the ramp.
void FollowRamp(const Ramp& ramp, std::span<const Segment> segments, std::span<double> residuals);

}  // namespace perfstream
