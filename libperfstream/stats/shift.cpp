#include "stats/shift.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "base/summary.h"
#include "stats/distributions.h"
#include "stats/vectors.h"

namespace perfstream {
namespace {

constexpr double kDeviationPerMad = 1.4826;  // For normal noise.
constexpr double kOutlierDeviations = 3;
constexpr size_t kRunsToSpareOne = 4;
constexpr size_t kRunsToSeeDrift = 6;
constexpr double kMostCorrelation = 0.7;
constexpr size_t kRoundsPerTrimmed = 5;
constexpr size_t kTestsToShareVariance = 5;
constexpr double kMostSharedFreedom = 4;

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

// The runs of each round. Those whose round is unknown are left out.
std::map<uint64_t, std::vector<double>> ByRound(std::span<const double> runs,
                                                std::span<const uint64_t> rounds) {
  std::map<uint64_t, std::vector<double>> by_round;
  if (rounds.size() != runs.size()) return by_round;
  for (size_t i = 0; i < runs.size(); ++i) {
    if (rounds[i] != 0) by_round[rounds[i]].push_back(runs[i]);
  }
  return by_round;
}

// Yuen's t, which leaves out `trimmed` of the sorted differences at each end.
Shift TrimmedShift(std::vector<double> sorted, size_t trimmed) {
  const std::span<const double> kept =
      std::span(sorted).subspan(trimmed, sorted.size() - 2 * trimmed);
  Shift shift{.size = WithoutRounding(Mean(kept)),
              .freedom = Count(kept) - 1,
              .leverage = 2 / Count(kept),
              .source = Shift::Source::kRounds};
  for (double& difference : sorted) difference = std::clamp(difference, kept.front(), kept.back());
  shift.variance = Products(sorted, 0) / shift.freedom / 2;  // A difference holds two runs.
  return shift;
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

double Scaled::Unscale(double value) const {
  return logarithmic ? std::exp(value + std::log(unit)) : value * unit;
}

double Scaled::Change(double level, double size) const {
  if (size == 0) return 0;
  return RoundedChange(logarithmic ? std::expm1(size) : size / std::abs(level));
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

std::optional<Shift> ShiftOfRounds(const Comparison& comparison, const Scaled& values) {
  const auto baseline = ByRound(values.baseline, comparison.baseline_rounds);
  std::vector<double> levels;
  std::vector<double> differences;
  size_t baseline_runs = 0;
  size_t candidate_runs = 0;
  for (const auto& [round, runs] : ByRound(values.candidate, comparison.candidate_rounds)) {
    const auto partner = baseline.find(round);
    if (partner == baseline.end()) continue;
    levels.push_back(Median(partner->second));
    differences.push_back(Median(runs) - levels.back());
    baseline_runs += partner->second.size();
    candidate_runs += runs.size();
  }
  if (differences.size() < 2 || 2 * baseline_runs < values.baseline.size() ||
      2 * candidate_runs < values.candidate.size()) {
    return std::nullopt;
  }
  std::ranges::sort(differences);
  Shift shift = TrimmedShift(differences, (differences.size() - 2) / kRoundsPerTrimmed);
  // Where most rounds tie, the few that differ are all the noise there is.
  if (shift.variance == 0) shift = TrimmedShift(std::move(differences), 0);
  shift.level = values.logarithmic ? Median(levels) : Mean(levels);
  return shift;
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
