// How far the candidate lies from the baseline, and how well that is known.

#pragma once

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
};

Scaled Scale(const Comparison& comparison);

// An estimate on that scale. The defaults describe a shift whose noise is unknown.
struct Shift {
  double level = 0;     // Of the baseline.
  double size = 0;      // Candidate less baseline.
  double variance = 0;  // Of one run.
  double freedom = 0;   // Behind `variance`.
  double leverage = 0;  // The variance of `size`, in units of `variance`.
  bool against_history = false;
  // The candidate is worse than the history, but better than a baseline that was worse still.
  bool recovering = false;
};

double StandardError(const Shift& shift);

// Pulls in one outlier at each end. Any that recur are the noise, and a single run of the
// candidate may be the next.
std::vector<double> WithoutOutliers(std::vector<double> points);

// From the runs alone. `fitted` parameters have been taken out of them already.
Shift ShiftOfRuns(std::vector<double> baseline, std::vector<double> candidate, int fitted = 0);

// From the history if there is enough of it, else from the runs.
Shift EstimateShift(const Scaled& values, bool higher_is_better);

// Draws each variance towards those of the others, as far as they resemble each other. A few runs
// often agree by luck, and a suite's other tests are the best evidence of that.
void ShareVariance(std::span<Shift* const> shifts);

}  // namespace perfstream
