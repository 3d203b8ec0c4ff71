#include "history/replay.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "history/changes.h"
#include "model/units.h"
#include "stats/evidence.h"

namespace perfstream {
namespace {

// As a store chooses a baseline's history: so many commits, back to a step that has lasted.
constexpr size_t kHistoryCommits = 20;
constexpr size_t kCommitsToReset = 3;
constexpr size_t kCommitsOfDoubt = 2;  // By which noise may misplace a step.

// A series under the policy.
class Gated {
 public:
  Gated(const Series& series, const Policy& policy)
      : series_(&series), values_(ValuesOf(series)), steps_(FindSteps(values_)) {
    const Labels& labels = series.points.back().labels;
    limits_ = policy.LimitsFor(series.test, series.metric, labels);
    for (const Policy::Accept& accept : policy.accepts) {
      if (accept.subject.Matches(series.test, series.metric, labels)) accepts_.push_back(&accept);
    }
  }

  const Series& series() const { return *series_; }

  bool IsJudged() const { return limits_.Gates(series_->better, series_->gated); }

  Comparison At(size_t index, ReplayAgainst against) const {
    Comparison comparison = limits_.Compare(series_->points[index - 1].runs,
                                            series_->points[index].runs, series_->better);
    if (against == ReplayAgainst::kPrevious) return comparison;
    size_t begin = index - 1 - std::min(index - 1, kHistoryCommits);
    for (const Step& step : steps_) {
      if (step.index + kCommitsToReset <= index) begin = std::max(begin, step.index);
    }
    comparison.history.assign(&values_[begin], &values_[index - 1]);
    return comparison;
  }

  Grade GradeOf(size_t index, const Evidence& evidence) const {
    if (limits_.max && values_[index] > InUnit(*limits_.max)) return Grade::kFail;
    if (limits_.min && values_[index] < InUnit(*limits_.min)) return Grade::kFail;
    if (evidence.conclusion == Conclusion::kImproved ||
        evidence.conclusion == Conclusion::kUnchanged || IsAccepted(index, evidence)) {
      return Grade::kPass;
    }
    return evidence.conclusion == Conclusion::kLargeDrop ? Grade::kFail : Grade::kWarn;
  }

  bool WorsenedNear(size_t index) const {
    return std::ranges::any_of(steps_, [&](const Step& step) {
      return Change{series_, step}.IsWorse() && index + kCommitsOfDoubt >= step.index &&
             index <= step.index + kCommitsOfDoubt;
    });
  }

 private:
  // Not a number if the units do not convert, so that no comparison holds.
  double InUnit(const Quantity& bound) const { return bound.In(series_->unit).value_or(NAN); }

  bool IsAccepted(size_t index, const Evidence& evidence) const {
    const double worse = series_->better == Better::kHigher ? -100 : 100;
    return std::ranges::any_of(accepts_, [&](const Policy::Accept* accept) {
      const double from = accept->from ? InUnit(*accept->from) : values_[index - 1];
      const double held = worse * (values_[index - 1] - from) / std::abs(from);
      return !accept->IsHeldAt(held, limits_) && worse * evidence.change <= accept->up_to;
    });
  }

  const Series* series_;
  std::vector<double> values_;
  std::vector<Step> steps_;
  Limits limits_;
  std::vector<const Policy::Accept*> accepts_;
};

struct Measured {
  const Gated* gated;
  size_t index;
};

struct Merge {
  size_t order = 0;
  std::map<std::string_view, std::vector<Measured>> by_machine;  // Each runs a gate of its own.
};

std::vector<Merge> GatherMerges(std::span<const Gated> all) {
  std::map<std::string, Merge> by_place;
  for (const Gated& gated : all) {
    const Series& series = gated.series();
    for (size_t index = 1; index < series.points.size(); ++index) {
      const std::string place = PlaceOf(series.points[index]);
      Merge& merge = by_place[place.empty() ? std::to_string(index) : place];
      merge.order = std::max(merge.order, index);
      if (gated.IsJudged()) merge.by_machine[series.labels.bytes()].push_back({&gated, index});
    }
  }
  std::vector<Merge> merges;
  merges.reserve(by_place.size());
  for (auto& [place, merge] : by_place) merges.push_back(std::move(merge));
  std::ranges::stable_sort(merges, {}, &Merge::order);
  return merges;
}

void AddFailure(const Measured& failed, double change, Blocked& blocked) {
  blocked.at_step = blocked.at_step || failed.gated->WorsenedNear(failed.index);
  if (blocked.failures++ > 0 && std::abs(change) <= std::abs(blocked.change)) return;
  blocked.series = &failed.gated->series();
  blocked.point = &blocked.series->points[failed.index];
  blocked.change = change;
}

void ReplayMerge(const Merge& merge, ReplayAgainst against, Replay& replay) {
  Blocked blocked;
  bool warned = false;
  for (const auto& [machine, measured] : merge.by_machine) {
    std::vector<Comparison> suite;
    suite.reserve(measured.size());
    for (const auto& [gated, index] : measured) suite.push_back(gated->At(index, against));
    const std::vector<Evidence> evidence = Weigh(suite);
    for (size_t i = 0; i < measured.size(); ++i) {
      const Grade grade = measured[i].gated->GradeOf(measured[i].index, evidence[i]);
      warned = warned || grade == Grade::kWarn;
      if (grade == Grade::kFail) AddFailure(measured[i], 100 * evidence[i].change, blocked);
    }
  }
  ++replay.merges;
  if (blocked.failures > 0) {
    replay.blocked.push_back(blocked);
  } else if (warned) {
    ++replay.warned;
  }
}

}  // namespace

size_t Replay::FalseAlarms() const {
  return static_cast<size_t>(std::ranges::count(blocked, false, &Blocked::at_step));
}

Replay ReplayPolicy(std::span<const Series> series, const Policy& policy, ReplayAgainst against) {
  std::vector<Gated> all;
  for (const Series& one : series) {
    if (one.points.size() > 1) all.emplace_back(one, policy);
  }
  Replay replay;
  for (const Merge& merge : GatherMerges(all)) ReplayMerge(merge, against, replay);
  return replay;
}

}  // namespace perfstream
