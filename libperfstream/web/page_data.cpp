#include "web/page_data.h"

#include <algorithm>
#include <cmath>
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
#include "render/escape.h"
#include "web/listener.h"

namespace perfstream::web {
namespace {

constexpr int64_t kOverviewCommits = 100;

template <typename Items, typename Render>
std::string Array(const Items& items, const Render& render) {
  std::string json = "[";
  for (const auto& item : items) json += (json.size() > 1 ? "," : "") + render(item);
  return json + "]";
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
  std::string Json() const {
    return Array(all_, [](const Labels& one) { return LabelsJson(one).text(); });
  }

 private:
  std::unordered_map<std::string, size_t> indices_;
  std::vector<Labels> all_;
};

std::string PlaceJson(const Point& point) {
  const Labels& labels = point.labels;
  const std::string_view committed = labels.Get(label::kCommitTime);
  const std::pair<const char*, std::string_view> facts[] = {
      {"commit", labels.Get(label::kCommit)},
      {"time", committed.empty() ? labels.Get(label::kTime) : committed},
      {"depth", labels.Get(label::kCommitDepth)},
      {"repository", labels.Get(label::kRepository)}};
  std::string json = "{\"id\":" + JsonString(PlaceOf(point));
  for (const auto& [key, value] : facts) {
    if (!value.empty()) json += fmt::format(",\"{}\":{}", key, JsonString(value));
  }
  return json + "}";
}

std::string SuspectJson(const LabelChange& suspect) {
  return fmt::format(R"({{"key":{},"before":{},"after":{}}})", JsonString(suspect.key),
                     JsonString(suspect.before), JsonString(suspect.after));
}

// Members, without their braces.
std::string StepMembers(const Change& change, const BaseUnit& unit) {
  const Step& step = change.step;
  const std::optional<int64_t> commits = change.Commits();
  const char* const other = change.IsBetter() ? "better" : "moved";
  return fmt::format(R"("change":{},"before":{},"after":{},"finding":"{}","provisional":{},)"
                     R"("stands":{},"suspects":{},"from":{},"to":{},"commits":{})",
                     JsonNumber(100 * step.change), JsonNumber(step.before * unit.factor),
                     JsonNumber(step.after * unit.factor), change.IsWorse() ? "worse" : other,
                     step.provisional, step.stands, Array(change.label_changes, SuspectJson),
                     PlaceJson(change.before()), PlaceJson(change.after()),
                     commits ? std::to_string(*commits) : "null");
}

std::string NameMembers(const Series& series, const BaseUnit& unit) {
  return fmt::format(R"("test":{},"metric":{},"unit":{},"better":"{}","labels":{})",
                     JsonString(series.test), JsonString(series.metric), JsonString(unit.name),
                     Name(series.better), LabelsJson(series.labels).text());
}

BaseUnit UnitFor(const Series& series) {
  return ReadableUnit(series.points.back().value, series.unit);
}

// The values from 0 to 99. Noise of a few percent stays small, so that it never looks like a step.
std::string SparkJson(const Series& series) {
  const auto [least, most] = std::ranges::minmax_element(series.points, {}, &Point::value);
  const double middle = least->value / 2 + most->value / 2;
  const double height = std::max(most->value - least->value, std::abs(middle) / 5);
  return Array(series.points, [&](const Point& point) {
    const double offset = (point.value - middle) / height;
    return std::to_string(std::lround(99 * (0.5 + (std::isfinite(offset) ? offset : 0))));
  });
}

// The places of all series in one order that keeps each series' own.
std::vector<const Point*> MergePlaces(const std::vector<Series>& all) {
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

  // Of the runs, or of a lone run's samples.
  Spread Of(const std::string& metric, const Point& point) const {
    const auto found = ratios_.find(Key(metric, point.labels));
    if (point.runs.size() == 1 && found != ratios_.end()) {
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

class Graph {
 public:
  Graph(std::vector<Series> series, const SampleSpreads& spreads)
      : series_(std::move(series)), spreads_(spreads), places_(MergePlaces(series_)) {
    for (size_t i = 0; i < places_.size(); ++i) positions_[PlaceOf(*places_[i])] = i;
  }

  std::string Json(const std::set<std::string>& metrics) {
    const std::string series = Array(series_, [&](const Series& one) { return SeriesJson(one); });
    return fmt::format(R"({{"places":{},"configurations":{},"series":{},"metrics":{}}})",
                       Array(places_, [](const Point* point) { return PlaceJson(*point); }),
                       configurations_.Json(), series, Array(metrics, JsonString));
  }

 private:
  std::string SeriesJson(const Series& series) {
    BaseUnit unit = UnitFor(series_.front());
    const std::optional<double> factor = ConversionFactor(series.unit, unit.name);
    unit = factor ? BaseUnit{unit.name, *factor} : UnitFor(series);

    std::map<const Point*, std::string> steps;
    for (const ChangeGroup& group : FindChangeGroups({&series, 1})) {
      for (const Change& change : group) {
        steps[&change.after()] = ",\"step\":{" + StepMembers(change, unit) + "}";
      }
    }
    const auto point_json = [&](const Point& point) {
      const Spread spread = spreads_.Of(series.metric, point);
      const auto step = steps.find(&point);
      return fmt::format(
          R"({{"place":{},"configuration":{},"value":{},"low":{},"high":{},"runs":{}{}}})",
          positions_.at(PlaceOf(point)), configurations_.Of(point),
          JsonNumber(point.value * unit.factor), JsonNumber(spread.low * unit.factor),
          JsonNumber(spread.high * unit.factor), point.runs.size(),
          step == steps.end() ? "" : step->second);
    };
    return fmt::format(R"({{{},"points":{}}})", NameMembers(series, unit),
                       Array(series.points, point_json));
  }

  const std::vector<Series> series_;
  const SampleSpreads& spreads_;
  const std::vector<const Point*> places_;
  std::unordered_map<std::string, size_t> positions_;
  Configurations configurations_;
};

}  // namespace

std::string OverviewJson(Store& store, const Policy& policy) {
  SeriesBuilder builder(policy);
  store.Read({.pull_requests = HistoryQuery::PullRequests::kNone,
              .machine = policy.machine,
              .repository = policy.repository,
              .last = kOverviewCommits},
             [&](const Result& result) { builder.Add(result); });
  Doubts doubts;
  const std::vector<Series> all = builder.Finish(doubts);

  Configurations configurations;
  const std::string summaries = Array(all, [&](const Series& series) {
    const BaseUnit unit = UnitFor(series);
    return fmt::format(R"({{{},"value":{},"spark":{},"configuration":{}}})",
                       NameMembers(series, unit),
                       JsonNumber(series.points.back().value * unit.factor), SparkJson(series),
                       configurations.Of(series.points.back()));
  });
  const auto change_json = [&](const Change& change) {
    return fmt::format(R"({{"series":{},"at":{},{}}})", change.series - all.data(),
                       change.step.index, StepMembers(change, UnitFor(*change.series)));
  };
  const std::string changes = Array(
      FindChangeGroups(all), [&](const ChangeGroup& group) { return Array(group, change_json); });
  return fmt::format(R"({{"last":{},"series":{},"configurations":{},"changes":{}}})",
                     kOverviewCommits, summaries, configurations.Json(), changes);
}

std::string GraphJson(Store& store, const Policy& policy, const std::string& test,
                      std::string metric, int64_t last) {
  SeriesBuilder builder(policy);
  SampleSpreads spreads;
  std::vector<std::string> names{GlobEscape(test)};
  for (const auto& [from, rename] : policy.renames) names.push_back(GlobEscape(from) + "*");
  store.Read({.tests = names, .pull_requests = HistoryQuery::PullRequests::kNone, .last = last},
             [&](const Result& result) {
               if (policy.CurrentName(result.test) != test) return;
               builder.Add(result);
               spreads.Add(result);
             });
  Doubts doubts;
  std::vector<Series> all = builder.Finish(doubts);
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
  return Graph(std::move(all), spreads).Json(metrics);
}

}  // namespace perfstream::web
