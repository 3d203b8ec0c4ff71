// How far the candidate lies from the baseline, and how well that is known, from their runs.
//
// Every way of estimating gives a Shift, which is judged by Student's t. Rank tests were rejected
// because three runs a side can never convince one, however far apart the sides lie. The means are
// protected from wild runs instead.

#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "stats/evidence.h"

namespace perfstream {

// A comparison's values on the scale where noise adds: logarithms if all are positive, else the
// values over the largest of them.
struct Scaled {
  std::vector<double> baseline;
  std::vector<double> candidate;
  std::vector<double> history;
  bool logarithmic = true;
  double unit = 1;  // What the values were divided by.

  double Unscale(double value) const;
  // A move by `size` from `level`, as a fraction of the value there.
  double Change(double level, double size) const;
};

Scaled Scale(const Comparison& comparison);

// Zero for a difference on that scale which is so small that it comes from the arithmetic.
inline double WithoutRounding(double difference) {
  return std::abs(difference) < 1e-13 ? 0 : difference;
}

// From 4 to 5 is exactly a quarter, though the way there led through logarithms.
inline double RoundedChange(double change) {
  return std::abs(change) < 1e3 ? std::round(change * 1e13) / 1e13 : change;
}

// An estimate on that scale. The defaults describe a shift whose noise is unknown.
struct Shift {
  enum class Source { kRuns, kRounds, kHistory };

  double level = 0;     // Of the baseline.
  double size = 0;      // Candidate less baseline.
  double variance = 0;  // Of one run.
  double freedom = 0;   // Behind `variance`.
  double leverage = 0;  // The variance of `size`, in units of `variance`.
  Source source = Source::kRuns;
  size_t commits = 1;            // How many `level` is the mean of.
  bool may_fail = true;          // False where there is an innocent explanation, such as a spike.
  bool machine_removed = false;  // `level` is what the rest of the suite predicts for these runs.
  // Each further way of estimating a test is a further chance of a false alarm. This pays for it,
  // by multiplying the p-value.
  double cost = 1;
};

double StandardError(const Shift& shift);

// From the two sides' runs, in no particular pairs. `fitted` parameters have been taken out
// already.
Shift ShiftOfRuns(std::vector<double> baseline, std::vector<double> candidate, int fitted = 0);

// From the difference within each round, which a drifting machine hardly touches. There is none
// unless two or more rounds have both sides, and those hold at least half of each side's runs.
std::optional<Shift> ShiftOfRounds(const Comparison& comparison, const Scaled& values);

// Draws each variance towards those of the others, as far as they resemble each other. A few runs
// often agree by luck, and a suite's other tests are the best evidence of that.
void ShareVariance(std::span<Shift* const> shifts);

}  // namespace perfstream
