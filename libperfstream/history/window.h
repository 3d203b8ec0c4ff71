// Which of a series' earlier values still speak for its baseline.
#pragma once

#include <span>

namespace perfstream {

struct EarlierValue {
  double value = 0;
  bool accepted = false;      // by the policy, as an intended slowdown
  bool reconfigured = false;  // The value before it is of another configuration.
};

// Indices into the values.
struct Spans {
  size_t history_begin = 0;  // It ends before the baseline.
  size_t reference_begin = 0;
  size_t reference_end = 0;
};

// The values are oldest first, and the last is the baseline's. `limit` is the fraction of change at
// which the gate fails.
Spans ChooseSpans(std::span<const EarlierValue> earlier, double limit);

}  // namespace perfstream
