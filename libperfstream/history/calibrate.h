// Limits that suit the noise of each series.

#pragma once

#include <span>
#include <vector>

#include "history/series.h"
#include "policy/policy.h"

namespace perfstream {

// All figures are in percent.
struct Calibration {
  enum class Advice { kGate, kTooNoisy, kTooShort };

  const Series* series = nullptr;
  Advice advice = Advice::kTooShort;
  double noise = 0;           // The standard deviation from commit to commit, steps aside.
  bool between_runs = false;  // There were too few commits, so it is that from run to run.
  double smallest_drop = 0;   // That fails four times in five.
  double warn = 0;
  double fail = 0;
};

// One for each series that a gate would judge. They point into `series`, and come in the order that
// a policy needs: where one's labels include another's, it comes later.
std::vector<Calibration> Calibrate(std::span<const Series> series);

Policy::Rule RuleFor(const Calibration& calibration);
Policy PolicyFor(std::span<const Calibration> calibrations);

}  // namespace perfstream
