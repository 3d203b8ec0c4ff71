// Which of a series' earlier commits the gate may learn from. The store and the replay both ask
// here, so that a replay sees what the real gate would have seen.
//
// The gate needs two things from the past. The history shows the noise and the recent level. It
// reaches across steps, because the noise outlasts them and Weigh finds the level itself; starting
// again at each step was rejected, since the gate then knew nothing of the noise for days.
//
// The reference is a distant level, against which many small slowdowns add up to creep. It starts
// again after a slowdown that somebody merged on purpose, or every later change would be blamed for
// that. Starting again at every step that FindSteps reports was rejected, because it cuts a slow
// slope into steps, and creep would then never show.
#pragma once

#include <cstddef>
#include <span>

namespace perfstream {

// The window is chosen from so many of the latest commits, the baseline's among them.
constexpr size_t kWindowCommits = 101;

struct EarlierValue {
  double value = 0;
  bool accepted = false;      // The policy accepted it as an intended slowdown.
  bool reconfigured = false;  // The value before it is of another configuration.
};

// Indices into the values. The reference is empty where creep cannot be judged.
struct HistoryWindow {
  size_t history_begin = 0;  // The history ends just before the baseline.
  size_t reference_begin = 0;
  size_t reference_end = 0;
};

// The values are oldest first, and the last is the baseline's, so there is at least one. `limit` is
// the fraction of change at which the gate fails.
HistoryWindow ChooseWindow(std::span<const EarlierValue> earlier, double limit);

}  // namespace perfstream
