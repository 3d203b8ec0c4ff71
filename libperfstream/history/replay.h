// What a policy would have done to the merges of the past.
//
// Each commit is handed to the real gate, with the baseline and the window of history that
// perfstream-check would have been given, so nothing here knows a rule of the policy.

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
  Finding finding = Finding::kRegressed;
  double change = 0;  // In percent, and 0 where nothing was compared.
  size_t failures = 0;
  bool at_step = false;  // One of them really stepped for the worse here, so it was no false alarm.
};

struct Replay {
  size_t merges = 0;
  size_t warned = 0;             // And not blocked.
  std::vector<Blocked> blocked;  // Oldest first.

  size_t FalseAlarms() const;
};

// Every commit but a machine's first counts as a merge. Each is checked against commits that were
// checked in their turn, so an accepted slowdown is spent once it has been used.
Replay ReplayPolicy(std::span<const Series> series, const Policy& policy, ReplayAgainst against);

}  // namespace perfstream
