// The noise of real machines has outliers, several modes and some memory, and a series has no other
// source for its shape than itself. So the fit alternates: it cuts the series under normal noise,
// learns the shape of what is left, and cuts again. E-divisive and sliding t-tests were rejected
// because they found fewer planted steps in recorded noise, and placed them less exactly.
//
// That fit needs eight values to a level, or it would follow every burst of noise. Two further
// rules let a briefer level in, and both ask whether this series ever strays so far by itself.

#include "stats/levels.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/summary.h"

namespace perfstream {
namespace {

constexpr size_t kShortestSegment = 8;
constexpr size_t kValuesToLearnShape = 30;
constexpr double kPenaltyPerLog = 1.6;
// The first pass is more eager, since a step that it missed would pass for a mode of the noise.
constexpr double kFirstPenalty = 0.65;
constexpr size_t kValuesOfBurst = 4;
constexpr double kClearDeviations = 5;
constexpr double kChanceOfBurst = 0.002;
// A jump is beyond doubt if it is by 1% and 50 deviations, or by a factor of two and 8 deviations.
constexpr double kLeastCertainJump = 0.01;
constexpr double kCertainDeviations = 50;
constexpr double kHugeJump = 0.68;
constexpr double kHugeDeviations = 8;
constexpr double kBandwidth = 0.85;  // in deviations, before it narrows with more values
// In a noisy series, the modes of the noise come and go as runners are replaced. So a step there
// has to be this share of the noise, up to a bound, unless it is plain once common noise is taken
// out.
constexpr double kShareOfNoise = 0.5;
constexpr double kStepInAnyNoise = 0.06;
constexpr double kPlainDeviations = 3;

using Segments = std::vector<Segment>;

// The deviation of the noise, from the differences of neighbours, which a few steps hardly touch.
double Jitter(std::span<const double> values) {
  std::vector<double> gaps(values.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = std::abs(values[i + 1] - values[i]);
  constexpr double kUpperQuartileOfNormalGaps = 1.627;
  return Percentile(gaps, 75) / kUpperQuartileOfNormalGaps;
}

Levels FitLastingLevels(std::span<const double> values, double deviation) {
  const auto count = static_cast<double>(values.size());
  const double penalty = kPenaltyPerLog * std::log(std::max(count, 50.0));
  const bool learns = values.size() >= kValuesToLearnShape;
  Surprise surprise = Surprise::OfNormal(deviation);
  Segments segments = FitSegments(values, surprise, learns ? kFirstPenalty * penalty : penalty,
                                  std::min(kShortestSegment, values.size() / 3 + 1));
  for (int pass = 0; learns && pass < 2; ++pass) {
    const double bandwidth = deviation * kBandwidth * std::pow(count, -0.2);
    const std::vector<double> residuals = Residuals(values, segments);
    surprise = Surprise::OfResiduals(residuals, bandwidth);
    segments = FitSegments(values, surprise, penalty * Persistence(residuals, deviation),
                           kShortestSegment);
  }
  RefineBoundaries(values, surprise, segments);
  return {std::move(segments), deviation, std::move(surprise)};
}

double LeastStep(double deviation, double raw_deviation) {
  return std::max(
      std::min(kLeastStep, kClearDeviations * deviation),
      std::min({kShareOfNoise * raw_deviation, kStepInAnyNoise, kPlainDeviations * deviation}));
}

Segments WithoutSmallSteps(const Segments& segments, double least) {
  Segments kept;
  for (const Segment& segment : segments) {
    if (kept.empty() || std::abs(segment.level - kept.back().level) >= least) {
      kept.push_back(segment);
      continue;
    }
    Segment& last = kept.back();
    const double share = static_cast<double>(segment.end - segment.begin) /
                         static_cast<double>(segment.end - last.begin);
    last.level += share * (segment.level - last.level);
    last.end = segment.end;
  }
  return kept;
}

// Whether `length` stray values in a row are too many for chance, in a series of `count` with so
// many other `strays`. There are `places` at which they would have been noticed.
bool IsBeyondChance(size_t length, size_t strays, size_t count, size_t places) {
  const double share = static_cast<double>(strays) / static_cast<double>(count);
  return std::pow(share, length) * static_cast<double>(places) < kChanceOfBurst;
}

// Gives a segment of its own to each burst: a few values in a row, all far off on one side.
Segments WithBursts(std::span<const double> values, const Segments& segments, double far) {
  const std::vector<double> residuals = Residuals(values, segments);
  std::vector<double> sorted = residuals;
  std::ranges::sort(sorted);
  Segments parts;
  for (const Segment& segment : segments) {
    size_t done = segment.begin;
    for (size_t begin = done, end = 0; begin < segment.end; begin = std::max(end, begin + 1)) {
      const double side = residuals[begin] < 0 ? -1 : 1;
      for (end = begin; end < segment.end && side * residuals[end] > far;) ++end;
      const bool latest = end == values.size();
      const size_t length = end - begin;
      if (length < (latest ? 2 : kValuesOfBurst)) continue;
      const double shift = Median(Within(residuals, {begin, end}));
      const size_t below = std::ranges::lower_bound(sorted, shift / 2) - sorted.begin();
      const size_t as_far = std::max(length, shift < 0 ? below : sorted.size() - below);
      if (!IsBeyondChance(length, as_far - length, values.size(), latest ? 1 : values.size())) {
        continue;
      }
      if (done < begin) parts.push_back({done, begin, segment.level});
      parts.push_back({begin, end, segment.level + shift});
      done = end;
    }
    if (done < segment.end) parts.push_back({done, segment.end, segment.level});
  }
  return parts;
}

// Cuts the segments at every jump that is beyond doubt, unless it leads to or from a spike.
Segments WithCertainJumps(std::span<const double> values, const Segments& segments, double jitter,
                          double tick) {
  const size_t count = values.size();
  const double clear = std::clamp(kHugeJump, kHugeDeviations * jitter, kCertainDeviations * jitter);
  const double certain = std::max({clear, kLeastCertainJump, tick});
  const auto jump = [&](size_t i) { return i == 0 || i == count ? 0 : values[i] - values[i - 1]; };
  // The height by which a value stands out from both its neighbours on one side.
  const auto spike = [&](size_t i) {
    return jump(i) * jump(i + 1) < 0 ? std::min(std::abs(jump(i)), std::abs(jump(i + 1))) : 0;
  };
  std::vector<size_t> edges{0};
  std::vector<double> spikes;
  for (size_t i = 1; i < count; ++i) {
    if (std::abs(jump(i)) > certain) edges.push_back(i);
    if (spike(i) > certain / 2) spikes.push_back(spike(i));
  }
  if (edges.size() == 1) return segments;
  edges.push_back(count);
  std::ranges::sort(spikes);

  std::set<size_t> cuts{count};
  for (const Segment& segment : segments) cuts.insert(segment.begin);
  for (size_t i = 1; i < edges.size(); ++i) {
    const size_t begin = edges[i - 1];
    const size_t end = edges[i];
    const bool at_an_end = begin == 0 || end == count;
    const bool returns = jump(begin) * jump(end) < 0;
    // Only exact counts can tell a first or last value from a spike.
    const bool lone = end - begin == 1 && (returns || (at_an_end && jitter > kLeastDeviation));
    if (lone || end - begin >= kShortestSegment) continue;
    const double height = std::min(std::abs(jump(begin == 0 ? end : begin)),
                                   std::abs(jump(end == count ? begin : end)));
    const size_t strays = spikes.end() - std::ranges::lower_bound(spikes, height / 2);
    if (!IsBeyondChance(end - begin, strays, count, returns ? count : 1)) continue;
    cuts.erase(cuts.upper_bound(begin), cuts.lower_bound(end));
    cuts.insert({begin, end});
  }
  Segments parts;
  auto fitted = segments.begin();
  for (auto cut = cuts.begin(); *cut < count; ++cut) {
    while (fitted->end <= *cut) ++fitted;
    Segment& part = parts.emplace_back(Segment{*cut, *std::next(cut), fitted->level});
    // The fit's own level is better where the noise has several modes.
    const double median = Median(Within(values, part));
    if (std::abs(median - part.level) > certain / 2) part.level = median;
  }
  return parts;
}

}  // namespace

RelativeScale::RelativeScale(std::span<const double> values) {
  if (std::ranges::all_of(values, [](double value) { return value > 0; })) return;
  std::vector<double> sizes;
  for (const double value : values) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  unit_ = sizes.empty() ? 1 : Median(sizes);
}

double RelativeScale::Of(double value) const {
  return logarithmic() ? std::log(value) : std::clamp(value / unit_, -1e100, 1e100);
}

std::vector<double> RelativeScale::Of(std::span<const double> values) const {
  std::vector<double> scaled(values.size());
  std::ranges::transform(values, scaled.begin(), [&](double value) { return Of(value); });
  return scaled;
}

double RelativeScale::ValueAt(double scaled) const {
  return logarithmic() ? std::exp(scaled) : scaled * unit_;
}

Levels FitLevels(std::span<const double> scaled, double tick, double raw_deviation) {
  const double jitter = Jitter(scaled);
  // The grid of levels is bounded, and has to cover a smooth series that travels far.
  const double range = Percentile(scaled, 98) - Percentile(scaled, 2);
  const double deviation = std::max({jitter, range / 1000, kLeastDeviation});
  const double least = LeastStep(deviation, std::max(raw_deviation, deviation));
  const double far = std::max({kClearDeviations * deviation, kLeastStep, tick});
  Levels levels = FitLastingLevels(scaled, deviation);
  Segments& segments = levels.segments;
  segments = WithBursts(scaled, WithoutSmallSteps(segments, least), far);
  segments = WithoutSmallSteps(WithCertainJumps(scaled, segments, jitter, tick), least);
  return levels;
}

std::vector<double> Residuals(std::span<const double> scaled, std::span<const Segment> segments) {
  std::vector<double> residuals(scaled.begin(), scaled.end());
  for (const Segment& segment : segments) {
    for (size_t i = segment.begin; i < segment.end; ++i) residuals[i] -= segment.level;
  }
  return residuals;
}

double Persistence(std::vector<double> residuals, double deviation) {
  for (double& residual : residuals) residual = std::clamp(residual, -2 * deviation, 2 * deviation);
  const double mean = Mean(residuals);
  double squares = 0;
  double lagged = 0;
  for (size_t i = 1; i < residuals.size(); ++i) {
    squares += (residuals[i] - mean) * (residuals[i] - mean);
    lagged += (residuals[i] - mean) * (residuals[i - 1] - mean);
  }
  const double correlation = squares > 0 ? std::clamp(lagged / squares, 0.0, 0.6) : 0;
  return (1 + correlation) / (1 - correlation);
}

}  // namespace perfstream
