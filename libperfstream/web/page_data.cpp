#include "web/page_data.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "base/summary.h"
#include "base/text.h"
#include "formats/plain/result_json.h"
#include "history/changes.h"
#include "history/series.h"
#include "model/order.h"
#include "model/units.h"
#include "web/listener.h"

namespace perfstream::web {
namespace {

constexpr int64_t kOverviewCommits = 100;

template <typename Items, typename Render>
JsonArray Array(const Items& items, const Render& render) {
  JsonArray array;
  for (const auto& item : items) array.Add(render(item));
  return array;
}

// Numbers the configurations, with their branches, so that each is sent once.
class Configurations {
 public:
  size_t Of(const Point& point) {
    const Labels labels = point.labels.Configuration();
    const std::string_view branch = point.labels.Get(label::kBranch);
    const auto [found, added] =
        indices_.try_emplace(std::string(branch) + '\0' + std::string(labels.bytes()), all_.size());
    if (added) all_.push_back(labels.With(label::kBranch, branch));
    return found->second;
  }
  JsonArray Json() const { return Array(all_, LabelsJson); }

 private:
  std::unordered_map<std::string, size_t> indices_;
  std::vector<Labels> all_;
};

JsonObject CommitOrTimeJson(const Point& point) {
  const Labels& labels = point.labels;
  const std::string_view committed = labels.Get(label::kCommitTime);
  return JsonObject()
      .Add("id", PlaceOf(point))
      .AddIfAny("commit", labels.Get(label::kCommit))
      .AddIfAny("time", committed.empty() ? labels.Get(label::kTime) : committed)
      .AddIfAny("tag", labels.Get(label::kCommitTag))
      .AddIfAny("subject", labels.Get(label::kCommitSubject))
      .AddIfAny("depth", labels.Get(label::kCommitDepth))
      .AddIfAny("repository", labels.Get(label::kRepository));
}

JsonObject StepJson(const Change& change, const BaseUnit& unit) {
  const Step& step = change.step;
  const auto label_json = [](const auto& label) {
    return JsonObject().Add("key", label.key).Add("before", label.before).Add("after", label.after);
  };
  return JsonObject()
      .Add("change", 100 * step.change)
      .Add("before", step.before * unit.factor)
      .Add("after", step.after * unit.factor)
      .Add("finding", change.IsWorse()    ? "worse"
                      : change.IsBetter() ? "better"
                                          : "moved")
      .Add("provisional", step.provisional)
      .Add("suspected", step.suspect)
      .Add("drift", step.IsDrift())
      .Add("stands", step.stands)
      .Add("suspects", Array(change.label_changes, label_json))
      .Add("from", CommitOrTimeJson(change.before()))
      .Add("to", CommitOrTimeJson(change.after()))
      .Add("commits", change.Commits());
}

JsonObject NameJson(const Series& series, const BaseUnit& unit) {
  return JsonObject()
      .Add("test", series.test)
      .Add("metric", series.metric)
      .Add("statistic", series.statistic.Name())
      .Add("unit", unit.name)
      .Add("better", Name(series.better))
      .Add("labels", LabelsJson(series.labels));
}

BaseUnit UnitFor(const Series& series) {
  return ReadableUnit(series.points.back().value, series.unit);
}

// The values from 0 to 99. Noise of a few percent stays small, so that it never looks like a step.
JsonArray SparkJson(const Series& series) {
  const auto [least, most] = std::ranges::minmax_element(series.points, {}, &Point::value);
  const double middle = least->value / 2 + most->value / 2;
  const double height = std::max(most->value - least->value, std::abs(middle) / 5);
  return Array(series.points, [&](const Point& point) {
    const double offset = (point.value - middle) / height;
    return std::lround(99 * (0.5 + (std::isfinite(offset) ? offset : 0)));
  });
}

// The horizontal axis of a graph: a point for each commit or time of any series. Sorting them all
// afresh could turn a line back on itself, because series may be ordered by different clocks. So
// each series is merged into the axis so far, and keeps its own order.
std::vector<const Point*> MergeAxes(const std::vector<Series>& all) {
  std::vector<const Point*> merged;
  std::set<std::string> known;
  for (const Series& series : all) {
    std::set<std::string> own;
    for (const Point& point : series.points) own.insert(PlaceOf(point));
    std::vector<const Point*> next;
    std::set<std::string> passed;
    auto old = merged.begin();
    const auto pass = [&] {
      passed.insert(PlaceOf(**old));
      next.push_back(*old++);
    };
    for (const Point& point : series.points) {
      const std::string place = PlaceOf(point);
      if (known.insert(place).second) {
        while (old != merged.end() && !own.contains(PlaceOf(**old)) &&
               !IsOlder(point.labels, (*old)->labels)) {
          pass();
        }
        passed.insert(place);
        next.push_back(&point);
      }
      while (!passed.contains(place)) pass();
    }
    next.insert(next.end(), old, merged.end());
    merged = std::move(next);
  }
  return merged;
}

struct Spread {
  double low;
  double high;
};

// How far the middle half of a run's samples lies around their median, which a Point does not say.
class SampleSpreads {
 public:
  void Add(const Result& result) {
    for (const Metric& metric : result.metrics) {
      const auto finite = [](double sample) { return std::isfinite(sample); };
      if (metric.samples.size() < 2 || !std::ranges::all_of(metric.samples, finite)) continue;
      const double median = Median(metric.samples);
      if (median == 0) continue;
      ratios_[Key(metric.name, result.labels)] = {Percentile(metric.samples, 25) / median,
                                                  Percentile(metric.samples, 75) / median};
    }
  }

  // The range of the runs. A lone run has that of its samples, if its value is their median.
  Spread Of(const std::string& metric, const Point& point, Statistic statistic) const {
    const auto found = ratios_.find(Key(metric, point.labels));
    if (point.runs.size() == 1 && found != ratios_.end() && statistic.kind == Statistic::kMedian) {
      return {point.value * found->second.low, point.value * found->second.high};
    }
    const auto [low, high] = std::ranges::minmax(point.runs);
    return {low, high};
  }

 private:
  static std::string Key(const std::string& metric, const Labels& labels) {
    const Labels kept = labels.Get(label::kCommit).empty() ? labels : labels.WithoutRun();
    return metric + '\0' + std::string(kept.bytes());
  }

  std::map<std::string, Spread> ratios_;
};

std::string KeyOf(const Series& series, const Point& point) {
  return fmt::format("{}\n{}\n{}\n{}", series.test, series.metric, PlaceOf(point),
                     point.labels.WithoutRun().bytes());
}

// By the point after each. A step of the overview replaces any that the series shows near it.
std::map<const Point*, Change> StepsOf(const std::vector<Series>& all, const OverviewSteps& known) {
  constexpr size_t kNear = 3;
  std::map<const Point*, Change> own;
  for (const ChangeGroup& group : FindChangeGroups(all)) {
    for (const Change& change : group) own.emplace(&change.after(), change);
  }
  std::map<const Point*, Change> steps;
  for (const Series& series : all) {
    for (size_t i = 0; i < series.points.size(); ++i) {
      const auto found = known.find(KeyOf(series, series.points[i]));
      if (found == known.end() || i < found->second.change.step.length) continue;
      Change& change = steps[&series.points[i]] = found->second.change;
      const double factor = ConversionFactor(found->second.unit, series.unit).value_or(1);
      change.series = &series;
      change.step.index = i;
      change.step.before *= factor;
      change.step.after *= factor;
      const size_t end = std::min(i + kNear + 1, series.points.size());
      for (size_t k = i - std::min(i, kNear + change.step.length - 1); k < end; ++k)
        own.erase(&series.points[k]);
    }
  }
  steps.merge(own);
  return steps;
}

JsonObject LinesJson(const std::vector<Series>& all, const SampleSpreads& spreads,
                     const OverviewSteps& known) {
  const std::vector<const Point*> axis = MergeAxes(all);
  std::unordered_map<std::string, size_t> positions;
  for (size_t i = 0; i < axis.size(); ++i) positions[PlaceOf(*axis[i])] = i;
  const std::map<const Point*, Change> steps = StepsOf(all, known);
  Configurations configurations;
  const JsonArray lines = Array(all, [&](const Series& series) {
    BaseUnit unit = UnitFor(all.front());
    const std::optional<double> factor = ConversionFactor(series.unit, unit.name);
    unit = factor ? BaseUnit{unit.name, *factor} : UnitFor(series);
    const auto point_json = [&](const Point& point) {
      const Spread spread = spreads.Of(series.metric, point, series.statistic);
      const auto step = steps.find(&point);
      return JsonObject()
          .Add("place", positions.at(PlaceOf(point)))
          .Add("configuration", configurations.Of(point))
          .Add("value", point.value * unit.factor)
          .Add("low", spread.low * unit.factor)
          .Add("high", spread.high * unit.factor)
          .Add("runs", point.runs.size())
          .AddIfAny("step", step == steps.end() ? JsonObject() : StepJson(step->second, unit));
    };
    return NameJson(series, unit).Add("points", Array(series.points, point_json));
  });
  return JsonObject()
      .Add("places", Array(axis, [](const Point* point) { return CommitOrTimeJson(*point); }))
      .Add("configurations", configurations.Json())
      .Add("series", lines);
}

}  // namespace

JsonObject OverviewJson(Store& store, const Policy& policy, OverviewSteps& steps) {
  SeriesBuilder builder(policy);
  store.Read({.pull_requests = HistoryQuery::PullRequests::kNone,
              .machine = policy.machine,
              .repository = policy.repository,
              .last = kOverviewCommits},
             [&](const Result& result) { builder.Add(result); });
  Doubts doubts;
  const std::vector<Series> all = builder.Finish(doubts);

  Configurations configurations;
  const JsonArray summaries = Array(all, [&](const Series& series) {
    const BaseUnit unit = UnitFor(series);
    return NameJson(series, unit)
        .Add("value", series.points.back().value * unit.factor)
        .Add("spark", SparkJson(series))
        .Add("configuration", configurations.Of(series.points.back()));
  });
  const auto change_json = [&](const Change& change) {
    OverviewStep& kept =
        steps[KeyOf(*change.series, change.after())] = {change.series->unit, change};
    kept.change.series = nullptr;
    return StepJson(change, UnitFor(*change.series))
        .Add("series", change.series - all.data())
        .Add("at", change.step.index - change.step.length + 1);
  };
  const auto group_json = [&](const ChangeGroup& group) { return Array(group, change_json); };
  return JsonObject()
      .Add("last", kOverviewCommits)
      .Add("series", summaries)
      .Add("configurations", configurations.Json())
      .Add("doubts", Array(doubts.all(), [](const Doubt& doubt) { return doubt.text; }))
      .Add("changes", Array(FindChangeGroups(all), group_json));
}

std::string GraphJson(Store& store, const Policy& policy, const std::string& test,
                      std::string metric, int64_t last, const OverviewSteps& known) {
  SeriesBuilder builder(policy);
  SampleSpreads spreads;
  std::vector<std::string> names{GlobEscape(test)};
  for (const auto& [from, rename] : policy.renames) names.push_back(GlobEscape(from) + "*");
  const HistoryQuery query{.tests = names,
                           .pull_requests = HistoryQuery::PullRequests::kNone,
                           .machine = policy.machine,
                           .repository = policy.repository,
                           .last = last};
  store.Read(WithFormerIds(store, query), [&](const Result& result) {
    builder.Add(result);
    if (policy.CurrentName(result.test) == test) spreads.Add(result);
  });
  Doubts doubts;  // The overview shows them.
  std::vector<Series> all = builder.Finish(doubts);
  std::erase_if(all, [&](const Series& series) { return series.test != test; });
  if (all.empty()) {
    throw Refusal(
        404, fmt::format("no series of {} in the last {}", Quote(test), Count(last, "commit")));
  }

  std::set<std::string> metrics;
  for (const Series& series : all) metrics.insert(series.metric);
  if (metric.empty()) metric = all.front().metric;
  if (!metrics.contains(metric)) {
    throw Refusal(404, fmt::format("{} has no metric {}", Quote(test), Quote(metric)));
  }
  std::erase_if(all, [&](const Series& series) { return series.metric != metric; });
  return LinesJson(all, spreads, known).Add("metrics", Array(metrics, std::identity())).text();
}

}  // namespace perfstream::web
