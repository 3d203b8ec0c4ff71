// The gate's rule: what the runs of a suite say about each metric. perfstream-statistics(7) gives
// the method in full.
//
// A false alarm and a missed regression both end a gate's life, and a suite of thirty noisy tests
// is thirty chances of the first. So the tests are weighed together, and between passing and
// failing lies "unsure", which asks for another run instead of guessing.
//
// Weigh keeps no state and draws no random numbers. A second attempt is judged by weighing the old
// and the new runs together; judging the new run alone was rejected, because retrying until the
// gate is green would then let any regression through.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace perfstream {

// One metric of one test, measured on both sides.
struct Comparison {
  // One finite value per run, at least one a side, in the order they were measured: the order shows
  // drift, and which runs of different tests shared a machine.
  std::vector<double> baseline;
  std::vector<double> candidate;
  // Optional: one value per commit before the baseline, oldest first. It may hold steps.
  std::vector<double> history;
  bool higher_is_better = false;
  // Fractions of the baseline. A drop has to exceed a limit, not merely reach it.
  double warn_limit = 0;
  double fail_limit = 0.05;
  // The round of each run, where the sides took turns. Zero, or no entries, means unknown.
  std::vector<uint64_t> baseline_rounds = {};
  std::vector<uint64_t> candidate_rounds = {};
  // A key for each value of `history`, and one for the baseline. Values of different comparisons
  // that have one key were measured at one commit on one machine. Zero, or no entries, is unknown.
  std::vector<uint64_t> history_commits = {};
  uint64_t baseline_commit = 0;
  // In the values' unit: one tick of the tool that measured them, and the policy's absolute floor.
  // A change has to exceed both to be a regression.
  double resolution = 0;
  double floor = 0;

  bool IsNegligible(double difference) const;
};

enum class Conclusion {
  kImproved,
  kUnchanged,  // Within the noise, or within the warn limit.
  kSmallDrop,  // Confirmed, but within the fail limit: warn.
  kUnsure,     // It looks over the fail limit, and more runs would settle it.
  kLargeDrop,  // Fail.
};

struct Evidence {
  Conclusion conclusion = Conclusion::kUnchanged;
  // The figure that the candidate was compared with, in the values' unit: the baseline's median, or
  // else the level of the `baseline_commits` latest commits.
  double baseline = 0;
  size_t baseline_commits = 0;
  // A fraction of the baseline, negative where the value fell. Infinite from a baseline of zero. It
  // is the change from `baseline` to the candidate's median, unless that would contradict the
  // conclusion or the interval.
  double change = 0;
  // False with one run a side and no history. The limits then apply as they stand.
  bool noise_known = false;
  // An interval around `change`, of 95% or more: it widens with the suite, so that it excludes zero
  // only where the change counts as real.
  double low = 0;
  double high = 0;
  // A drop over the fail limit could go unseen. `runs_needed` runs a side would show it, or would
  // settle a larger change that seems to be there.
  bool too_noisy = false;
  int runs_needed = 0;
  // The largest worsening, as a fraction, that could have passed. It is zero if that is unknown.
  double unseen = 0;
  // More runs would hardly change the conclusion.
  bool settled = false;
  // The estimate leaves out what the machine did to the whole suite. Against history, `baseline` is
  // then the level that was to be expected on the candidate's machine.
  bool machine_removed = false;
  // The value changed, but by no more than one tick or the floor.
  bool negligible = false;
  // It is `too_noisy` because one tick is over the fail limit, and no number of runs would help.
  bool too_coarse = false;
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

// The suite as a whole: the geometric mean of how much worse each comparison got. `change`, `low`
// and `high` are fractions of worsening, so they are positive where the suite got worse, whatever
// the directions of its metrics, and `baseline` is 1. Comparisons that hold a zero or a negative
// value have no ratio and are left out; if that leaves none, there is no result.
struct OverallEvidence {
  Evidence evidence;
  size_t comparisons = 0;  // How many the mean is of.
};
std::optional<OverallEvidence> WeighOverall(std::span<const Comparison> suite, double warn_limit,
                                            double fail_limit);

}  // namespace perfstream
