// Where a series stands now, and how far one commit's value usually lies from its level.
//
// The noise is best learnt from many commits, but the level is true only of the latest few. So the
// history is cut where its level changed, the noise is taken from all the parts, and the level from
// the end of the last one.
//
// FindSteps was rejected for this. It reports to people, so it is slow to believe a recent step,
// whereas the gate must at once stop blaming new changes for a regression that was just merged. It
// also costs several times as much, and a replay comes here for every series at every commit.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace perfstream {

struct Level {
  double value = 0;
  size_t commits = 0;  // How many of the latest values it is the mean of.
};

struct RecentLevel {
  Level usual;
  // The latest few values, if they are clearly higher: either a merged regression or bad luck.
  std::optional<Level> raised;
  std::vector<double> residuals;  // Each value less the level of its own part.
  double deviation = 0;           // Of the residuals, hardly affected by rare spikes.
  double freedom = 0;             // Behind `deviation`.
  double persistence = 0;         // The correlation of neighbouring residuals, from 0 to 1.
};

// There are at least three values, oldest first, on a scale where noise adds and higher is worse.
RecentLevel FindRecentLevel(std::span<const double> values);

}  // namespace perfstream
