#include "stats/shift.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/summary.h"
#include "stats/distributions.h"

namespace perfstream {
namespace {

constexpr double kRounding = 1e-13;          // Smaller differences come from arithmetic.
constexpr double kDeviationPerMad = 1.4826;  // For normal noise.
constexpr double kOutlierDeviations = 3;
constexpr size_t kRunsToSpareOne = 4;
constexpr size_t kRunsToSeeDrift = 6;
constexpr double kMostCorrelation = 0.7;
constexpr size_t kTestsToShareVariance = 5;
constexpr double kMostSharedFreedom = 4;

double Count(std::span<const double> values) { return static_cast<double>(values.size()); }

double WithoutRounding(double value) { return std::abs(value) < kRounding ? 0 : value; }

// The sum of products of deviations from the mean that lie `lag` runs apart.
double Products(std::span<const double> values, size_t lag) {
  const double mean = Mean(values);
  double sum = 0;
  for (size_t i = lag; i < values.size(); ++i) {
    sum += WithoutRounding(values[i] - mean) * WithoutRounding(values[i - lag] - mean);
  }
  return sum;
}

// Pulls in the runs that lie far outside both sides. One that lies between them stays: it may be a
// second mode of the noise, and then it is the very reason to doubt the shift.
void ClipOutliers(std::vector<double>& first, std::vector<double>& second) {
  std::vector<double> centres;
  std::vector<double> deviations;
  for (const std::vector<double>* side : {&first, &second}) {
    centres.push_back(Median(*side));
    const auto start = std::ssize(deviations);
    for (const double value : *side) deviations.push_back(std::abs(value - centres.back()));
    // The median's distance from itself says nothing of the noise.
    if (side->size() % 2 == 1) {
      deviations.erase(std::min_element(deviations.begin() + start, deviations.end()));
    }
  }
  if (deviations.size() < 4) return;
  const double reach = kOutlierDeviations * kDeviationPerMad * Median(deviations);
  if (reach == 0) return;  // Mostly ties: the rest is all the noise there is.
  const auto [lowest, highest] = std::ranges::minmax(centres);
  const double far = std::max(kOutlierDeviations * reach, highest - lowest);
  const auto is_extreme = [low = lowest - far, high = highest + far](double value) {
    return value < low || value > high;
  };
  for (std::vector<double>* side : {&first, &second}) {
    // A lone extreme run, such as a cold first run, is no sign of a second mode.
    if (side->size() >= kRunsToSpareOne && std::ranges::count_if(*side, is_extreme) == 1) {
      std::erase_if(*side, is_extreme);
    }
    for (double& value : *side) value = std::clamp(value, lowest - reach, highest + reach);
  }
}

// How much less a mean is worth because each run resembles the one before it.
double DriftFactor(std::span<const double> first, std::span<const double> second) {
  double squares = 0;
  double lagged = 0;
  for (const std::span<const double> side : {first, second}) {
    if (side.size() < kRunsToSeeDrift) continue;
    const double own = Products(side, 0);
    squares += own;
    lagged += Products(side, 1) + own / Count(side);  // Taking out the mean biases it by that.
  }
  if (squares == 0) return 1;
  const double correlation = std::clamp(lagged / squares, 0.0, kMostCorrelation);
  return (1 + correlation) / (1 - correlation);
}

// The history's noise includes what differs from one day or build to the next, which runs of one
// commit cannot show.
Shift ShiftFromHistory(const Scaled& values, bool higher_is_better) {
  const Shift runs = ShiftOfRuns(values.baseline, values.candidate);
  const double candidate = runs.level + runs.size;
  std::vector<double> points = values.history;
  points.push_back(runs.level);
  points = WithoutOutliers(std::move(points));

  Shift shift{.level = Mean(points), .freedom = Count(points) - 1, .against_history = true};
  shift.variance =
      std::max(Products(points, 0) / shift.freedom, runs.variance / Count(values.candidate));
  shift.size = WithoutRounding(candidate - shift.level);
  shift.leverage = 1 + DriftFactor(points, {}) / Count(points);

  // A baseline far worse than its history is a merged regression or bad luck. A candidate that is
  // as bad confirms the first, and is not to blame for it.
  const double worse = higher_is_better ? -1 : 1;
  const double usual = Median(values.history);
  const double variance = Products(WithoutOutliers(values.history), 0) / (shift.freedom - 1);
  const double reach = kOutlierDeviations * std::sqrt(variance);
  if (worse * WithoutRounding(runs.level - usual) <= reach) return shift;
  shift.recovering = worse * runs.size < -reach;
  if (shift.recovering) return shift;
  return {.level = runs.level,
          .size = runs.size,
          .variance = std::max(variance, runs.variance / Count(values.candidate)),
          .freedom = shift.freedom - 1,
          .leverage = 2};
}

// The degrees of freedom at which the logarithm of a variance itself has this variance.
double FreedomOfSpread(double spread) {
  double low = 0;
  double high = kMostSharedFreedom;
  for (int i = 0; i < 30; ++i) {
    const double middle = (low + high) / 2;
    (Trigamma(middle / 2) > spread ? low : high) = middle;
  }
  return high;
}

// How far the logarithm of an estimated variance lies from the truth, on average.
double LogBias(double freedom) { return Digamma(freedom / 2) - std::log(freedom / 2); }

}  // namespace

std::vector<double> WithoutOutliers(std::vector<double> points) {
  if (points.size() < 5) return points;
  std::vector<double> sorted = points;
  std::ranges::sort(sorted);
  const double low = sorted[1];
  const double high = sorted[sorted.size() - 2];
  const double reach = (high - low) / 2;
  for (double& point : points) point = std::clamp(point, low - reach, high + reach);
  return points;
}

Scaled Scale(const Comparison& comparison) {
  Scaled scaled{comparison.baseline, comparison.candidate, comparison.history};
  const auto all = {&scaled.baseline, &scaled.candidate, &scaled.history};
  double largest = 0;
  for (const std::vector<double>* values : all) {
    for (const double value : *values) {
      scaled.logarithmic = scaled.logarithmic && value > 0;
      largest = std::max(largest, std::abs(value));
    }
  }
  if (largest > 0) scaled.unit = largest;
  const double log_unit = std::log(scaled.unit);
  for (std::vector<double>* values : all) {
    for (double& value : *values) {
      value = scaled.logarithmic ? std::log(value) - log_unit : value / scaled.unit;
    }
  }
  return scaled;
}

double StandardError(const Shift& shift) { return std::sqrt(shift.variance * shift.leverage); }

Shift ShiftOfRuns(std::vector<double> baseline, std::vector<double> candidate, int fitted) {
  ClipOutliers(baseline, candidate);
  const double n = Count(baseline);
  const double m = Count(candidate);
  Shift shift{.level = Mean(baseline), .freedom = n + m - 2 - fitted, .leverage = 1 / n + 1 / m};
  shift.size = WithoutRounding(Mean(candidate) - shift.level);
  if (shift.freedom <= 0) return shift;

  const double baseline_squares = Products(baseline, 0);
  const double candidate_squares = Products(candidate, 0);
  shift.variance = (baseline_squares + candidate_squares) / shift.freedom;
  if (shift.variance > 0 && n > 1 && m > 1) {
    // Pooling would flatter the side with fewer runs if that is the noisier.
    const double apart = baseline_squares / (n * (n - 1)) + candidate_squares / (m * (m - 1));
    shift.leverage = std::max(shift.leverage, apart / shift.variance);
  }
  shift.leverage *= DriftFactor(baseline, candidate);
  return shift;
}

Shift EstimateShift(const Scaled& values, bool higher_is_better) {
  const bool repeated = values.baseline.size() + values.candidate.size() > 2;
  if (values.history.size() >= (repeated ? 4 : 2))
    return ShiftFromHistory(values, higher_is_better);
  return ShiftOfRuns(values.baseline, values.candidate);
}

// Smyth's moderated t (2004), with the prior's weight capped: real suites mix kinds of test.
void ShareVariance(std::span<Shift* const> shifts) {
  if (shifts.size() < kTestsToShareVariance) return;
  std::vector<double> logs;
  double by_chance = 0;
  for (const Shift* shift : shifts) {
    logs.push_back(std::log(shift->variance) - LogBias(shift->freedom));
    by_chance += Trigamma(shift->freedom / 2);
  }
  const double freedom =
      FreedomOfSpread(Products(logs, 0) / (Count(logs) - 1) - by_chance / Count(logs));
  const double variance = std::exp(Mean(logs) + LogBias(freedom));
  for (Shift* shift : shifts) {
    shift->variance =
        (freedom * variance + shift->freedom * shift->variance) / (freedom + shift->freedom);
    shift->freedom += freedom;
  }
}

}  // namespace perfstream
