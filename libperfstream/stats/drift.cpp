// A fit of flat levels turns a ramp into steps that all go one way. So each such flight of steps is
// fitted again as one ramp, and the better account stands. Letting the first fit try slopes too was
// rejected: it would be quadratic, and slopes would soak up the steps that matter more.

#include "stats/drift.h"

#include <algorithm>
#include <cmath>

#include "base/summary.h"

namespace perfstream {
namespace {

constexpr size_t kShortestRamp = 5;
// In log likelihood: what a ramp has to gain over one step, and what each further step costs.
constexpr double kRampPenalty = 6;
constexpr double kStepPenalty = 7.5;
// No real ramp is straight, so a misfit of this share of its height counts as noise.
constexpr double kCurvature = 0.03;
constexpr int kMostPasses = 12;

// Least squares needs values without outliers. A running median follows both steps and ramps.
std::vector<double> WithoutOutliers(std::span<const double> values, double deviation) {
  std::vector<double> tamed(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t width = std::min<size_t>(5, values.size());
    const size_t first = std::min(i - std::min(i, width / 2), values.size() - width);
    const double usual = Median(values.subspan(first, width));
    tamed[i] = std::clamp(values[i], usual - 3 * deviation, usual + 3 * deviation);
  }
  return tamed;
}

// Fits ramps to one stretch of values, each in constant time.
class RampFitter {
 public:
  struct Fit {
    size_t begin = 0;
    size_t end = 0;
    double explained = 0;  // of the sum of squares
    double before = 0;
    double after = 0;
  };

  explicit RampFitter(std::span<const double> values)
      : mean_(Mean(values)), sums_(values.size() + 1), moments_(values.size() + 1) {
    for (size_t i = 0; i < values.size(); ++i) {
      sums_[i + 1] = sums_[i] + (values[i] - mean_);
      moments_[i + 1] = moments_[i] + static_cast<double>(i) * (values[i] - mean_);
    }
  }

  // Moves each end in turn to its best place.
  Fit Best(size_t begin, size_t end) const {
    Fit best = At(begin, end);
    for (int pass = 0; pass < kMostPasses; ++pass) {
      const double explained = best.explained;
      const auto consider = [&](const Fit& fit) {
        best = fit.explained > best.explained ? fit : best;
      };
      for (size_t i = 0; i < best.end; ++i) consider(At(i, best.end));
      for (size_t i = best.begin + 1; i + 1 < sums_.size(); ++i) consider(At(best.begin, i));
      if (best.explained == explained) break;
    }
    return best;
  }

 private:
  // Regresses the values on a shape that is 0 up to `begin` and 1 from `end`.
  Fit At(size_t begin, size_t end) const {
    const auto count = static_cast<double>(sums_.size() - 1);
    const auto length = static_cast<double>(end - begin);
    const double later = count - static_cast<double>(end);
    const double sum = (length - 1) / 2 + later;
    const double squares = (length - 1) * (2 * length - 1) / (6 * length) + later;
    const double rising =
        moments_[end] - moments_[begin] - static_cast<double>(begin) * (sums_[end] - sums_[begin]);
    const double product = rising / length - sums_[end];
    const double height = product / (squares - sum * sum / count);
    const double before = mean_ - height * sum / count;
    return {begin, end, height * product, before, before + height};
  }

  double mean_;
  std::vector<double> sums_;     // of the centred values before each index
  std::vector<double> moments_;  // the same, each times its index
};

double SumOfSquares(std::span<const double> values) {
  if (values.size() < 2) return 0;
  return std::pow(StandardDeviation(values), 2) * static_cast<double>(values.size() - 1);
}

struct Account {
  double gain = 0;  // in log likelihood, over plain steps
  std::vector<Ramp> ramps;
};

Account AsOneRamp(std::span<const double> values, std::span<const Segment> segments, size_t first,
                  size_t last) {
  const size_t offset = segments[first].begin;
  const std::span<const double> stretch = Within(values, {offset, segments[last].end});
  const RampFitter::Fit fit =
      RampFitter(stretch).Best(segments[first].end - 1 - offset, segments[last].begin - offset);
  if (fit.end - fit.begin < kShortestRamp) return {};
  const auto count = static_cast<double>(stretch.size());
  const double misfit = std::max(kCurvature * std::abs(fit.after - fit.before), kLeastDeviation);
  const double allowed = misfit * misfit * static_cast<double>(fit.end - fit.begin);
  double of_steps = 0;
  for (size_t i = first; i <= last; ++i) of_steps += SumOfSquares(Within(values, segments[i]));
  const double of_ramp = SumOfSquares(stretch) - fit.explained;
  const double gain =
      count / 2 * std::log(std::max(of_steps, allowed) / std::max(of_ramp, allowed)) +
      kStepPenalty * static_cast<double>(last - first - 1) - kRampPenalty;
  if (!(gain > 0)) return {};
  Ramp ramp{first, last, offset + fit.begin, offset + fit.end, fit.before, fit.after};
  // A straight fit cuts the ends off a curved ramp. Each half is straighter, and finds its own end.
  const size_t middle = (fit.begin + fit.end) / 2;
  const RampFitter::Fit head = RampFitter(stretch.first(middle + 1)).Best(fit.begin, middle);
  const RampFitter::Fit tail = RampFitter(stretch.subspan(middle)).Best(0, fit.end - middle);
  if (head.begin <= fit.begin) {
    ramp.begin = offset + head.begin;
    ramp.before = head.before;
  }
  if (middle + tail.end >= fit.end) {
    ramp.end = offset + middle + tail.end;
    ramp.after = tail.after;
  }
  return {gain, {ramp}};
}

// Either the whole flight is a ramp, or its largest jump is a true step, with ramps perhaps on
// either side. `splits` bounds the time that a long flight takes.
Account BestAccount(std::span<const double> values, const Levels& levels, size_t first, size_t last,
                    int splits) {
  const std::span<const Segment> segments = levels.segments;
  if (first == last) return {};
  Account whole = AsOneRamp(values, segments, first, last);
  if (splits == 0) return whole;
  const auto jump = [&](const Segment& segment) {
    return std::abs(values[segment.begin] - values[segment.begin - 1]);
  };
  const std::span<const Segment> later = segments.subspan(first + 1, last - first);
  const size_t step = first + 1 + (std::ranges::max_element(later, {}, jump) - later.begin());
  const double height = std::abs(segments[step].level - segments[step - 1].level);
  if (jump(segments[step]) < std::max(height / 2, 3 * levels.deviation)) return whole;
  Account parts = BestAccount(values, levels, first, step - 1, splits - 1);
  const Account rest = BestAccount(values, levels, step, last, splits - 1);
  parts.gain += rest.gain;
  parts.ramps.insert(parts.ramps.end(), rest.ramps.begin(), rest.ramps.end());
  return whole.gain > parts.gain ? whole : parts;
}

}  // namespace

std::vector<Ramp> FindRamps(std::span<const double> scaled, const Levels& levels) {
  constexpr int kMostSplits = 6;
  const std::vector<Segment>& segments = levels.segments;
  if (segments.size() < 2) return {};
  const std::vector<double> values = WithoutOutliers(scaled, levels.deviation);
  const auto rises = [&](size_t i) { return segments[i + 1].level > segments[i].level; };
  std::vector<Ramp> ramps;
  for (size_t first = 0, last = 0; first + 1 < segments.size(); first = last) {
    while (last + 1 < segments.size() && rises(last) == rises(first)) ++last;
    for (Ramp ramp : BestAccount(values, levels, first, last, kMostSplits).ramps) {
      if (!ramps.empty()) ramp.begin = std::max(ramp.begin, ramps.back().end);
      if (ramp.begin + 1 < ramp.end) ramps.push_back(ramp);
    }
  }
  return ramps;
}

void FollowRamp(const Ramp& ramp, std::span<const Segment> segments, std::span<double> residuals) {
  const auto length = static_cast<double>(ramp.end - ramp.begin);
  std::vector<double> shifts;
  for (const Segment& segment : segments.subspan(ramp.first, ramp.last - ramp.first + 1)) {
    for (size_t i = segment.begin; i < segment.end; ++i) {
      const auto done = static_cast<double>(std::clamp(i, ramp.begin, ramp.end) - ramp.begin);
      shifts.push_back(segment.level - std::lerp(ramp.before, ramp.after, done / length));
    }
  }
  // A segment's level is a mode and a ramp's is a mean, so they differ where the noise is skewed.
  const double skew = Mean(shifts);
  for (size_t i = 0; i < shifts.size(); ++i)
    residuals[segments[ramp.first].begin + i] += shifts[i] - skew;
}

}  // namespace perfstream
