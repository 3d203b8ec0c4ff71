// The gate's rule: what the runs of a suite say about each metric.
// perfstream-statistics(7) gives the method and the reasons for it.

#pragma once

#include <span>
#include <vector>

namespace perfstream {

// One metric of one test, measured on both sides.
struct Comparison {
  // One finite value per run, at least one a side, in the order they were measured: the order shows
  // drift, and which runs of different tests shared a machine.
  std::vector<double> baseline;
  std::vector<double> candidate;
  // Optional: one value per earlier commit at the baseline's level, to learn the noise from.
  std::vector<double> history;
  bool higher_is_better = false;
  // Fractions of the baseline. A drop has to exceed a limit, not merely reach it.
  double warn_limit = 0;
  double fail_limit = 0.05;
};

enum class Conclusion {
  kImproved,
  kUnchanged,        // Within the noise, or within the warn limit.
  kSmallDrop,        // Confirmed, but within the fail limit: warn.
  kLikelyLargeDrop,  // Over the fail limit, but not certain enough: warn.
  kLargeDrop,        // Fail.
};

struct Evidence {
  Conclusion conclusion = Conclusion::kUnchanged;
  // A fraction of the baseline, negative where the value fell. Infinite from a baseline of zero.
  double change = 0;
  // False with one run a side and no history. The limits then apply as they stand.
  bool noise_known = false;
  // An interval of `change`, of 95% or more: it widens with the suite, so that it excludes zero
  // only where the change counts as real.
  double low = 0;
  double high = 0;
  // A drop the size of the fail limit could go unseen; `runs_needed` runs a side would show it.
  bool too_noisy = false;
  int runs_needed = 0;
  // More runs would hardly change the finding.
  bool settled = false;
  // `change` is against the level of `history`, of which the baseline is only one point.
  bool against_history = false;
  // `change` leaves out what the machine did to the whole suite, run by run, so it may be well
  // above the difference of the medians.
  bool machine_removed = false;
};

// Which of several looks at growing data this is. To run until decided:
//  1. Fix `planned`, the most looks there can be, before the first.
//  2. After each round call Weigh with the whole suite, settled tests included.
//  3. Stop running a test once it is `settled` (never before its third run a side). Stop altogether
//     after the last look, or when time is up. Never stop because of `conclusion` alone.
// Only `settled` depends on the looks, so a plain Weigh of the final data gives the same findings.
struct Looks {
  int index = 1;
  int planned = 1;
};

// Returns the evidence for each comparison, in order. They are weighed together, so that the chance
// of a false alarm holds for the suite and not for each test.
std::vector<Evidence> Weigh(std::span<const Comparison> suite, Looks looks = {});

}  // namespace perfstream
