// The parts of finding steps, in order:
//
// 1. Each series is cut into levels (stats/levels).
// 2. The noise that it shares with its suite is taken out (stats/common_noise), and it is cut
// again.
//    Steps and noise are each known only as well as the other, so this is done three times.
// 3. Flights of steps that are really ramps become drift (stats/drift).
// 4. A weaker test looks for a suspect among the latest values.
// 5. Steps that several series share are placed at one commit (stats/coincidence).
//
// Fitting all series in one model would be tidier, but its cost grows faster than the history, and
// a series that fits the model badly would spoil the others.

#include "stats/steps.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

#include "base/summary.h"
#include "stats/coincidence.h"
#include "stats/common_noise.h"
#include "stats/drift.h"
#include "stats/levels.h"

namespace perfstream {
namespace {

constexpr size_t kMostMisplacement = 10;  // values
constexpr size_t kMostSuspectValues = 7;
constexpr double kSuspectEvidence = 4.5;  // in log likelihood
constexpr double kOutlierSlope = 3;

// One series and its levels.
struct Fitted {
  std::vector<double> values;  // with the noise that its suite explains taken out
  RelativeScale scale;
  std::vector<double> scaled;
  double tick = 0;
  Levels levels;
  std::vector<Ramp> ramps;

  double MedianOf(const Segment& segment) const { return Median(Within(values, segment)); }
  // On the scale.
  double LatestLevel() const {
    const bool drifted = !ramps.empty() && ramps.back().last + 1 == levels.segments.size();
    return drifted ? ramps.back().after : levels.segments.back().level;
  }
};

Fitted Fit(std::span<const double> raw, double resolution = 0, std::span<const double> noise = {},
           double raw_deviation = 0) {
  const RelativeScale scale(raw);
  std::vector<double> values(raw.begin(), raw.end());
  std::vector<double> scaled = scale.Of(raw);
  for (size_t i = 0; i < noise.size(); ++i) {
    scaled[i] -= noise[i];
    values[i] = scale.ValueAt(scaled[i]);
  }
  const double least = std::ranges::min(raw);
  const double tick = scale.Of(least + 1.5 * resolution) - scale.Of(least);
  Levels levels = FitLevels(scaled, tick, raw_deviation);
  return {std::move(values), scale, std::move(scaled), tick, std::move(levels)};
}

std::vector<Step> StepsOf(const Fitted& fitted) {
  std::span<const Ramp> ramps = fitted.ramps;
  const std::vector<Segment>& segments = fitted.levels.segments;
  std::vector<Step> steps;
  size_t settled = 0;  // where the latest drift ended
  for (size_t i = 1; i < segments.size(); ++i) {
    if (!ramps.empty() && ramps[0].first == i - 1) {
      const Ramp& ramp = ramps[0];
      steps.push_back({.index = ramp.end,
                       .before = fitted.scale.ValueAt(ramp.before),
                       .after = fitted.scale.ValueAt(ramp.after),
                       .length = ramp.end - ramp.begin});
      i = ramp.last;
      settled = ramp.end;
      ramps = ramps.subspan(1);
      continue;
    }
    // Beside a drift, only the values beyond its end are at one level.
    const size_t end = !ramps.empty() && ramps[0].first == i
                           ? std::min(ramps[0].begin + 1, segments[i].end)
                           : segments[i].end;
    const Step step{
        .index = segments[i].begin,
        .before = fitted.MedianOf({std::max(settled, segments[i - 1].begin), segments[i].begin}),
        .after = fitted.MedianOf({segments[i].begin, end})};
    if (step.after != step.before) steps.push_back(step);
  }
  return steps;
}

// The likeliest step among the latest values, if there is some evidence for it.
std::optional<Step> SuspectOf(const Fitted& fitted, size_t since) {
  const size_t count = fitted.scaled.size();
  const Surprise surprise = Surprise::OfNormal(fitted.levels.deviation);
  const double level = fitted.LatestLevel();
  std::optional<Step> suspect;
  double best = kSuspectEvidence;
  for (size_t length = 2; length <= kMostSuspectValues && since + 2 * length <= count; ++length) {
    const std::span<const double> latest = std::span(fitted.scaled).last(length);
    const double moved = Median(latest);
    double evidence = 0;
    for (const double value : latest) evidence += surprise(value - level) - surprise(value - moved);
    if (evidence <= best || std::abs(moved - level) < std::max(kLeastStep, fitted.tick)) continue;
    best = evidence;
    suspect = Step{.index = count - length,
                   .before = fitted.MedianOf({since, count - length}),
                   .after = fitted.MedianOf({count - length, count}),
                   .suspect = true};
  }
  return suspect;
}

// Fills in what follows from the steps' places and levels.
void Complete(std::span<Step> steps, size_t count) {
  double now = 0;
  for (const Step& step : steps) now = step.suspect ? now : step.after;
  for (Step& step : steps) {
    step.change = (step.after - step.before) / std::abs(step.before);
    step.provisional = step.suspect || count - (step.index - step.length + 1) < kValuesToLast;
    const double halfway = step.before / 2 + step.after / 2;
    step.stands = step.suspect || (step.after > step.before ? now > halfway : now < halfway);
  }
}

// What it costs to give a step each index from `first` to `last`.
StepPlaces PlacesOf(const Fitted& fitted, const CommitValues& series, const Step& step,
                    size_t first, size_t last) {
  const Levels& levels = fitted.levels;
  const auto next = std::ranges::upper_bound(levels.segments, step.index, {}, &Segment::end);
  const double before = step.suspect ? fitted.LatestLevel() : std::prev(next)->level;
  const double after = step.suspect ? fitted.scale.Of(step.after) : next->level;
  // To the fit all outliers are alike, but here a value that is plainly at one level must count.
  const auto surprise = [&](double residual) {
    const double far = std::abs(residual) / (3 * levels.deviation);
    return levels.surprise(residual) + kOutlierSlope * std::log(std::max(far, 1.0));
  };
  StepPlaces places{.commits = {&series.commits[first - 1], &series.commits[last] + 1},
                    .costs = {0},
                    .test = series.test};
  for (size_t i = first; i < last; ++i) {
    const double value = fitted.scaled[i];
    places.costs.push_back(places.costs.back() + surprise(value - before) -
                           surprise(value - after));
  }
  const double least = std::ranges::min(places.costs);
  for (double& cost : places.costs) cost -= least;
  return places;
}

// Collects the steps of a history's series, and at the end places them together.
class StepCollector {
 public:
  explicit StepCollector(std::span<const CommitValues> history)
      : history_(history), steps_(history.size()) {}

  // Replaces what an earlier fit of this series gave.
  void Set(size_t series, const Fitted& fitted) {
    std::vector<Step>& steps = steps_[series];
    steps = StepsOf(fitted);
    const size_t count = fitted.values.size();
    const size_t since =
        std::max(fitted.levels.segments.back().begin, steps.empty() ? 0 : steps.back().index);
    if (const std::optional<Step> suspect = SuspectOf(fitted, since)) steps.push_back(*suspect);

    std::vector<Movable>& movable = movable_[series];
    movable.clear();
    for (size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].IsDrift()) continue;
      // Each of two neighbouring steps keeps to its own half of the values between them.
      const size_t index = steps[i].index;
      const size_t since_last = index - (i == 0 ? 0 : steps[i - 1].index);
      const size_t until_next =
          (i + 1 == steps.size() ? count : steps[i + 1].index - steps[i + 1].length + 1) - index;
      const size_t first = index - std::min((since_last - 1) / 2, kMostMisplacement);
      const size_t last = index + std::min((until_next - 1) / 2, kMostMisplacement);
      movable.push_back({i, first, PlacesOf(fitted, history_[series], steps[i], first, last)});
    }
  }

  std::vector<std::vector<Step>> Finish() && {
    std::vector<StepPlaces> places;
    size_t commit_count = 0;
    for (auto& [series, movable] : movable_) {
      commit_count = std::max<size_t>(commit_count, history_[series].commits.back() + 1);
      for (Movable& one : movable) places.push_back(std::move(one.places));
    }
    const std::vector<size_t> chosen = PlaceTogether(places, commit_count);
    auto place = chosen.begin();
    for (const auto& [series, movable] : movable_) {
      for (const Movable& one : movable) steps_[series][one.step].index = one.first + *place++;
      Complete(steps_[series], history_[series].values.size());
    }
    return std::move(steps_);
  }

 private:
  struct Movable {
    size_t step;
    size_t first;  // the index that the first of its places stands for
    StepPlaces places;
  };

  std::span<const CommitValues> history_;
  std::vector<std::vector<Step>> steps_;
  std::map<size_t, std::vector<Movable>> movable_;  // by series
};

// With the common `noise` put back. Empty unless the values are all positive, since machines
// multiply them.
std::vector<float> ResidualsOf(const Fitted& fitted, std::span<const double> noise) {
  if (!fitted.scale.logarithmic()) return {};
  std::vector<double> residuals = Residuals(fitted.scaled, fitted.levels.segments);
  for (const Ramp& ramp : fitted.ramps) FollowRamp(ramp, fitted.levels.segments, residuals);
  for (size_t i = 0; i < noise.size(); ++i) residuals[i] += noise[i];
  return {residuals.begin(), residuals.end()};
}

void FitSuite(std::span<const CommitValues> history, std::span<const size_t> members,
              StepCollector& collector) {
  std::vector<SeriesNoise> suite(members.size());
  const auto fit = [&](size_t i, std::span<const double> noise) {
    const CommitValues& series = history[members[i]];
    Fitted fitted = Fit(series.values, series.resolution, noise, suite[i].deviation);
    fitted.ramps = FindRamps(fitted.scaled, fitted.levels);
    collector.Set(members[i], fitted);
    suite[i].residuals = ResidualsOf(fitted, noise);
    return std::move(fitted.levels);
  };

  std::vector<uint32_t> stepped;
  for (size_t i = 0; i < members.size(); ++i) {
    const CommitValues& series = history[members[i]];
    suite[i] = {.commits = series.commits, .test = series.test};
    const Levels levels = fit(i, {});
    suite[i].deviation = levels.deviation;
    for (const Segment& segment : levels.segments) {
      if (segment.begin > 0) stepped.push_back(series.commits[segment.begin]);
    }
  }
  const std::vector<uint32_t> wide = SuiteWideSteps(std::move(stepped), members.size());
  for (const auto prediction : {Prediction::kRobust, Prediction::kPrecise, Prediction::kPrecise}) {
    bool shares_noise = false;
    for (size_t i = 0; i < members.size(); ++i) {
      std::vector<double> noise = PredictNoise(suite, i, prediction);
      if (noise.empty()) continue;
      fit(i, WithoutSuiteWideSteps(std::move(noise), suite[i].commits, wide));
      shares_noise = true;
    }
    if (!shares_noise) return;
  }
}

}  // namespace

std::vector<Step> FindSteps(std::span<const double> values) {
  if (values.size() < kFewestValuesForSteps) return {};
  std::vector<Step> steps = StepsOf(Fit(values));
  Complete(steps, values.size());
  return steps;
}

std::vector<std::vector<Step>> FindStepsTogether(std::span<const CommitValues> history) {
  std::map<size_t, std::vector<size_t>> suites;
  for (size_t i = 0; i < history.size(); ++i) {
    if (history[i].values.size() >= kFewestValuesForSteps) suites[history[i].suite].push_back(i);
  }
  StepCollector collector(history);
  for (const auto& [suite, members] : suites) FitSuite(history, members, collector);
  return std::move(collector).Finish();
}

}  // namespace perfstream
