#include "stats/recent_level.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/summary.h"
#include "stats/shift.h"
#include "stats/vectors.h"

namespace perfstream {
namespace {

constexpr size_t kLevelCommits = 15;
constexpr size_t kMostRaisedCommits = 5;
constexpr double kCutErrors = 4;  // The standard errors by which two parts must differ.
// A rise at the very end needs less. Believing it wrongly costs the gate some power for one commit,
// whereas overlooking it blocks an innocent change.
constexpr double kRaisedErrors = 2.5;
constexpr double kClippedDeviations = 2;

// The standard deviation about zero. The largest tenth of the values, and at least `spikes` of
// them, count as no larger than the rest. Where the rest are ties, those few are the only noise.
double Deviation(std::vector<double> values, size_t spikes) {
  constexpr double kShareKeptOfNormal = 0.9;
  const auto count = static_cast<double>(values.size());
  for (double& value : values) value = std::abs(WithoutRounding(value));
  std::ranges::sort(values, std::ranges::greater());
  if (values.size() < spikes + 3) spikes = 0;
  double cap = values[std::max(values.size() / 10, spikes)];
  if (cap == 0) cap = values[spikes];
  for (double& value : values) value = std::min(value, cap);
  return std::sqrt(Dot(values, values) / count) / kShareKeptOfNormal;
}

// A first estimate of the noise from the gaps between neighbours, which a few steps hardly touch.
double DeviationOfNeighbours(std::span<const double> values) {
  std::vector<double> gaps(values.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = values[i + 1] - values[i];
  return Deviation(std::move(gaps), 2) / std::numbers::sqrt2;  // One spike makes two gaps.
}

// These keep steps and lose single spikes.
std::vector<double> MediansOfThree(std::span<const double> values) {
  std::vector<double> medians(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t middle = std::clamp<size_t>(i, 1, values.size() - 2);
    const auto [low, high] = std::minmax(values[middle - 1], values[middle + 1]);
    medians[i] = std::clamp(values[middle], low, high);
  }
  return medians;
}

// Cuts where the means on either side differ most, for as long as that is more than `least`, and
// adds the sizes of the parts to `sizes`. No part has fewer than two values.
void Cut(std::span<const double> values, double least, std::vector<size_t>& sizes) {
  const auto count = static_cast<double>(values.size());
  const double mean = Mean(values);
  double best = least;
  size_t cut = 0;
  double sum = values[0] - mean;
  for (size_t i = 2; i + 2 <= values.size(); ++i) {
    sum += values[i - 1] - mean;
    const auto before = static_cast<double>(i);
    const double contrast = std::abs(sum) * std::sqrt(count / (before * (count - before)));
    if (WithoutRounding(contrast) <= best) continue;
    best = contrast;
    cut = i;
  }
  if (cut == 0) return sizes.push_back(values.size());
  Cut(values.first(cut), least, sizes);
  Cut(values.subspan(cut), least, sizes);
}

double Clipped(double distance, double deviation) {
  return std::clamp(distance, -kClippedDeviations * deviation, kClippedDeviations * deviation);
}

// The mean, once the values far from the median have been pulled in.
double Centre(std::span<const double> values, double deviation) {
  const double median = Median(values);
  double sum = 0;
  for (const double value : values) sum += Clipped(value - median, deviation);
  return median + sum / static_cast<double>(values.size());
}

double LagCorrelation(std::vector<double> residuals, double deviation) {
  for (double& residual : residuals) residual = Clipped(residual, deviation);
  const double squares = Dot(residuals, residuals);
  const double lagged = Dot(std::span(residuals).subspan(1), residuals);
  return squares > 0 ? std::max(lagged / squares, 0.0) : 0;
}

// Sets the usual and the raised level from the last part of the history.
void FindLevels(std::span<const double> part, RecentLevel& recent) {
  const auto level_of = [&](std::span<const double> values) {
    values = values.last(std::min(values.size(), kLevelCommits));
    return Level{.value = Centre(values, recent.deviation), .commits = values.size()};
  };
  recent.usual = level_of(part);
  double best = kRaisedErrors * recent.deviation;
  for (size_t count = 1; count <= std::min(kMostRaisedCommits, part.size() / 2); ++count) {
    const Level before = level_of(part.first(part.size() - count));
    const Level after = level_of(part.last(count));
    const double rise =
        WithoutRounding(after.value - before.value) /
        std::sqrt(1 / static_cast<double>(after.commits) + 1 / static_cast<double>(before.commits));
    if (rise <= best) continue;
    best = rise;
    recent.usual = before;
    recent.raised = after;
  }
}

}  // namespace

RecentLevel FindRecentLevel(std::span<const double> values) {
  const double rough = DeviationOfNeighbours(values);
  std::vector<size_t> sizes;
  Cut(MediansOfThree(values), kCutErrors * rough, sizes);

  RecentLevel recent;
  recent.residuals.reserve(values.size());
  for (const size_t size : sizes) {
    const std::span<const double> part = values.subspan(recent.residuals.size(), size);
    const double centre = Centre(part, rough);
    for (const double value : part) recent.residuals.push_back(value - centre);
  }
  recent.freedom = static_cast<double>(values.size() - sizes.size());
  recent.deviation = Deviation(recent.residuals, 1) *
                     std::sqrt(static_cast<double>(values.size()) / recent.freedom);
  recent.persistence = LagCorrelation(recent.residuals, recent.deviation);
  FindLevels(values.last(sizes.back()), recent);
  return recent;
}

}  // namespace perfstream
