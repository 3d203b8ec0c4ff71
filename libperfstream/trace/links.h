// Which event of one step of a chain leads to which of the next.
#pragma once

#include <cstdint>
#include <vector>

#include "trace/matches.h"

namespace perfstream {

constexpr size_t kNoMatch = SIZE_MAX;

struct Links {
  std::vector<size_t> targets;  // for each earlier match, the index of a later one or kNoMatch
  // Pairs made in order are all suspect once an event has no partner, unless the trace merely
  // ended.
  bool out_of_step = false;
};

// With `per_process`, events are linked only within a process if some process emits both.
Links Link(const Matches& earlier, const Matches& later, ChainStep::Pick pick, bool per_process);

}  // namespace perfstream
