#include "stats/steps.h"

#include <algorithm>
#include <cmath>

#include "base/summary.h"
#include "stats/segments.h"

namespace perfstream {
namespace {

constexpr size_t kShortestSegment = 8;
constexpr size_t kValuesToLearnShape = 30;
constexpr double kPenaltyPerLog = 1.6;
// The first pass is more eager, since a step that it missed would pass for a mode of the noise.
constexpr double kFirstPenalty = 0.65;
constexpr size_t kValuesOfBurst = 4;
constexpr double kLeastDeviation = 0.0005;  // Exact counts have none.
constexpr double kLeastStep = 0.03;
constexpr double kClearDeviations = 5;
constexpr double kChanceOfBurst = 0.002;

using Segments = std::vector<Segment>;

// Logarithms if all are positive, else fractions of the usual size.
std::vector<double> OnRelativeScale(std::span<const double> values) {
  std::vector<double> scaled(values.begin(), values.end());
  if (std::ranges::min(values) > 0) {
    for (double& value : scaled) value = std::log(value);
    return scaled;
  }
  std::erase(scaled, 0.0);
  for (double& value : scaled) value = std::abs(value);
  const double unit = scaled.empty() ? 1 : Median(scaled);
  scaled.assign(values.begin(), values.end());
  for (double& value : scaled) value = std::clamp(value / unit, -1e100, 1e100);
  return scaled;
}

// From the differences of neighbours, which a few steps hardly touch.
double Deviation(std::span<const double> values) {
  std::vector<double> gaps;
  for (size_t i = 1; i < values.size(); ++i) gaps.push_back(std::abs(values[i] - values[i - 1]));
  constexpr double kUpperQuartileOfNormalGaps = 1.627;
  // The grid of levels is bounded, and has to cover a smooth series that travels far.
  const double range = Percentile(values, 98) - Percentile(values, 2);
  return std::max(
      {Percentile(gaps, 75) / kUpperQuartileOfNormalGaps, range / 1000, kLeastDeviation});
}

std::span<const double> Within(std::span<const double> values, const Segment& segment) {
  return values.subspan(segment.begin, segment.end - segment.begin);
}

std::vector<double> Residuals(std::span<const double> values, const Segments& segments) {
  std::vector<double> residuals;
  for (const Segment& segment : segments) {
    for (const double value : Within(values, segment)) residuals.push_back(value - segment.level);
  }
  return residuals;
}

// Noise in which each value resembles the last makes false steps, by about this factor.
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

// Fits normal noise first, and then the shape of what that leaves.
Segments FitLevels(std::span<const double> values, double deviation) {
  const auto count = static_cast<double>(values.size());
  const double penalty = kPenaltyPerLog * std::log(std::max(count, 50.0));
  const bool learns = values.size() >= kValuesToLearnShape;
  Surprise surprise = Surprise::OfNormal(deviation);
  Segments segments = FitSegments(values, surprise, learns ? kFirstPenalty * penalty : penalty,
                                  std::min(kShortestSegment, values.size() / 3 + 1));
  for (int pass = 0; learns && pass < 2; ++pass) {
    const double bandwidth = deviation * 0.7 * std::pow(count, -0.2);
    const std::vector<double> residuals = Residuals(values, segments);
    surprise = Surprise::OfResiduals(residuals, bandwidth);
    segments = FitSegments(values, surprise, penalty * Persistence(residuals, deviation),
                           kShortestSegment);
  }
  RefineBoundaries(values, surprise, segments);
  return segments;
}

// Real machines wander by a per cent or two, so a step that small has to stand well clear of noise.
Segments WithoutTrifles(const Segments& segments, double deviation) {
  const double least = std::min(kLeastStep, kClearDeviations * deviation);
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

// Finds the levels too brief for the fit: a few values in a row, all far off on one side, in a
// series that hardly ever goes so far.
class BriefLevels {
 public:
  BriefLevels(std::vector<double> residuals, double deviation)
      : residuals_(std::move(residuals)),
        sorted_(residuals_),
        far_(std::max(kClearDeviations * deviation, kLeastStep)) {
    std::ranges::sort(sorted_);
  }

  void Split(const Segment& segment, Segments& parts) const {
    size_t done = segment.begin;
    for (size_t begin = done, end = 0; begin < segment.end; begin = end) {
      end = EndOfBurst(begin, segment.end);
      if (!IsClear(begin, end)) continue;
      if (done < begin) parts.push_back({done, begin, segment.level});
      parts.push_back({begin, end, segment.level});
      parts.back().level += Median(Within(residuals_, parts.back()));
      done = end;
    }
    if (done < segment.end) parts.push_back({done, segment.end, segment.level});
  }

 private:
  size_t EndOfBurst(size_t begin, size_t limit) const {
    const double side = residuals_[begin] < 0 ? -1 : 1;
    size_t end = begin;
    while (end < limit && side * residuals_[end] > far_) ++end;
    return std::max(end, begin + 1);
  }

  bool IsClear(size_t begin, size_t end) const {
    const bool latest = end == residuals_.size();
    if (end - begin < (latest ? 2 : kValuesOfBurst)) return false;
    const double half = Median(Within(residuals_, {begin, end})) / 2;
    const auto split = std::ranges::lower_bound(sorted_, half);
    const auto as_far =
        static_cast<double>(half < 0 ? split - sorted_.begin() : sorted_.end() - split);
    const auto length = static_cast<double>(end - begin);
    const auto count = static_cast<double>(sorted_.size());
    const double chance = std::pow(std::max(as_far - length, 0.0) / count, length);
    return chance * (latest ? 1 : count) < kChanceOfBurst;
  }

  std::vector<double> residuals_;
  std::vector<double> sorted_;
  double far_;
};

}  // namespace

std::vector<Step> FindSteps(std::span<const double> values) {
  if (values.size() < kFewestValuesForSteps) return {};
  const std::vector<double> scaled = OnRelativeScale(values);
  const double deviation = Deviation(scaled);
  const Segments lasting = WithoutTrifles(FitLevels(scaled, deviation), deviation);
  const BriefLevels brief(Residuals(scaled, lasting), deviation);
  Segments segments;
  for (const Segment& segment : lasting) brief.Split(segment, segments);
  segments = WithoutTrifles(segments, deviation);

  std::vector<Step> steps;
  const double now = Median(Within(values, segments.back()));
  for (size_t i = 1; i < segments.size(); ++i) {
    Step step{.index = segments[i].begin,
              .before = Median(Within(values, segments[i - 1])),
              .after = Median(Within(values, segments[i]))};
    if (step.after == step.before) continue;
    step.change = (step.after - step.before) / std::abs(step.before);
    step.provisional = values.size() - step.index < kValuesToLast;
    const double halfway = step.before / 2 + step.after / 2;
    step.stands = step.after > step.before ? now > halfway : now < halfway;
    steps.push_back(step);
  }
  return steps;
}

}  // namespace perfstream
