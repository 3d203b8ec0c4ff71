// What a policy would have done to the merges of the past.

#pragma once

#include <span>
#include <vector>

#include "history/series.h"
#include "policy/policy.h"

namespace perfstream {

// What each commit is compared with.
enum class ReplayAgainst {
  kPrevious,  // The one before it, as with a saved baseline.
  kHistory,   // That and its recent history, as with a store.
};

struct Blocked {
  const Series* series = nullptr;  // Of those that failed, the one that changed most.
  const Point* point = nullptr;
  double change = 0;  // In percent.
  size_t failures = 0;
  bool at_step = false;  // One of them really stepped for the worse here, so it was no false alarm.
};

struct Replay {
  size_t merges = 0;
  size_t warned = 0;             // And not blocked.
  std::vector<Blocked> blocked;  // Oldest first.

  size_t FalseAlarms() const;
};

// Every point but a series' first counts as a merge, and those of one commit as the same merge.
// Limits, budgets and accepted slowdowns apply; missing tests do not show in series.
Replay ReplayPolicy(std::span<const Series> series, const Policy& policy, ReplayAgainst against);

}  // namespace perfstream
