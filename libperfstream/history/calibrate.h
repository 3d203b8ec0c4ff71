// Limits that suit the noise of each series.
//
// A limit is first chosen to be safe in the weakest gate, which compares one run with one run. On a
// shared runner that limit would be too wide to catch anything. Such a series gets a narrower one,
// which it can meet where the gate has a history and unsure results are run again. Turning the gate
// off comes last, since an ungated test can become any number of times slower.

#pragma once

#include <span>
#include <vector>

#include "history/series.h"
#include "policy/policy.h"

namespace perfstream {

// All figures are in percent.
struct Calibration {
  enum class Advice { kGate, kGateWithRepeats, kTooNoisy, kTooShort };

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
// Keeps what `existing` says about which results form a series: machines, repositories and renames.
Policy PolicyFor(std::span<const Calibration> calibrations, const Policy& existing);

}  // namespace perfstream
