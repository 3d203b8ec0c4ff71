// Where a series of values, one for each commit, moved from one level to another.
// perfstream-statistics(7) gives the method.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace perfstream {

constexpr size_t kFewestValuesForSteps = 5;
constexpr size_t kValuesToLast = 5;  // A step with fewer after it is provisional.

struct Step {
  size_t index = 0;  // Of the first value after the step.
  // The levels on either side, each up to the next step.
  double before = 0;
  double after = 0;
  // A fraction of `before`, negative where the value fell. Infinite from zero.
  double change = 0;
  // Clear, but so recent that it may yet prove a passing disturbance.
  bool provisional = false;
  // The latest level has not come half of the way back.
  bool stands = true;
  // Too recent and too weak to count as found, but worth a look. It is provisional too.
  bool suspect = false;
  // A drift took so many values to get from one level to the other, and `index` is the last.
  size_t length = 1;

  bool IsDrift() const { return length > 1; }
};

// The values are finite and oldest first, and so are the steps. The time is about linear in their
// number.
std::vector<Step> FindSteps(std::span<const double> values);

}  // namespace perfstream
