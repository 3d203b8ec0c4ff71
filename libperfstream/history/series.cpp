#include "history/series.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/clock.h"
#include "base/number.h"
#include "base/summary.h"
#include "model/order.h"
#include "model/parts.h"
#include "model/units.h"

namespace perfstream {
namespace {

// What is known of one set of labels, worked out once for all the series that share it.
struct Place {
  Labels labels;
  Labels machine;
  Position position;
  std::string moment;  // the commit, or else the time
  size_t point = 0;    // equal for places whose runs make one point
  bool has_commit = false;
  bool left_out = false;
};

struct Entry {
  const Place* place;
  size_t run;
  uint64_t ordinal;
  double value;
  size_t arrival;
};

using Entries = std::vector<Entry>;

struct Draft {
  Series series;
  Statistic statistic;
  Entries entries;
};

// The keys in which two results of one moment differ, and the branch if there are several.
std::set<std::string> PartingKeys(const Entries& entries) {
  std::set<std::string> keys;
  std::unordered_map<std::string_view, const Place*> first_at;
  const Place* first = entries[0].place;
  for (const Entry& entry : entries) {
    const Place* place = entry.place;
    if (place->labels.Get(label::kBranch) != first->labels.Get(label::kBranch)) {
      keys.emplace(label::kBranch);
    }
    const Place* other = first_at.try_emplace(place->moment, place).first->second;
    if (place->moment.empty() || other->point == place->point) continue;
    for (const std::string& key : DifferingKeys(other->labels, place->labels)) {
      keys.insert(key);
    }
  }
  return keys;
}

// `entries` are those of one point.
std::vector<double> RunValues(std::span<Entry> entries) {
  if (entries.size() == 1) return {entries[0].value};
  std::map<size_t, std::map<uint64_t, double>> by_run;
  for (const Entry& entry : entries) by_run[entry.run][entry.ordinal] = entry.value;
  std::vector<double> runs;
  for (const auto& [run, results] : by_run) {
    std::vector<double> values;
    for (const auto& [ordinal, value] : results) values.push_back(value);
    runs.push_back(Median(values));
  }
  return runs;
}

std::vector<Point> PointsOf(Entries entries) {
  const auto same_point = [](const Entry& a, const Entry& b) {
    return a.place->point == b.place->point;
  };
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.place->point < b.place->point; });
  // With nothing to tell them apart, each run is a point.
  const bool by_run =
      entries[0].place->moment.empty() && same_point(entries.front(), entries.back());
  std::vector<std::span<Entry>> groups;
  for (auto first = entries.begin(), end = first; first != entries.end(); first = end) {
    end = std::find_if(first, entries.end(), [&](const Entry& entry) {
      return !same_point(*first, entry) || (by_run && entry.run != first->run);
    });
    groups.emplace_back(first, end);
  }

  size_t way = 0;
  const auto lacks = [&](const Entry& entry) { return !entry.place->position.clocks[way]; };
  while (way < Position::kClocks && std::any_of(entries.begin(), entries.end(), lacks)) ++way;
  const auto rank = [&](std::span<Entry> group) {
    return std::pair(way < Position::kClocks ? *group[0].place->position.clocks[way] : 0,
                     group[0].arrival);
  };
  std::sort(groups.begin(), groups.end(), [&](auto a, auto b) { return rank(a) < rank(b); });

  std::vector<Point> points;
  points.reserve(groups.size());
  for (const std::span<Entry> group : groups) {
    Point& point = points.emplace_back(Point{group.back().place->labels, RunValues(group)});
    point.value = Median(point.runs);
  }
  return points;
}

}  // namespace

struct SeriesBuilder::State {
  Policy policy;
  std::unordered_map<std::string, Place> places;
  std::unordered_map<std::string, size_t> points;
  std::unordered_map<std::string, size_t> index;
  std::vector<Draft> drafts;
  std::string key;
  size_t arrivals = 0;

  const Place& PlaceFor(const Labels& labels) {
    const auto [entry, added] = places.try_emplace(key.assign(labels.bytes()));
    Place& place = entry->second;
    if (!added) return place;
    place = {labels, policy.machine.Of(labels), PositionOf(labels)};
    place.has_commit = !labels.Get(label::kCommit).empty();
    place.moment = PlaceOf(labels);
    key.assign(place.moment).append(1, '\0').append(labels.WithoutRun().bytes());
    place.point = points.try_emplace(key, points.size()).first->second;
    place.left_out = IsUnmerged(labels);
    return place;
  }

  void Add(const Result& result) {
    const Place& place = PlaceFor(result.labels);
    if (place.left_out) return;
    const std::string test = policy.CurrentName(result.test);
    const size_t run = result.run.empty() ? arrivals : std::hash<std::string>()(result.run);
    for (const Metric& metric : result.metrics) {
      if (!metric.measured()) continue;
      Draft& draft = DraftFor(test, metric, place);
      const double value = ValueOf(metric, draft.statistic);
      if (!std::isfinite(value)) continue;
      const double factor = *ConversionFactor(metric.unit, draft.series.unit);
      draft.entries.push_back({&place, run, result.ordinal, value * factor, arrivals++});
    }
  }

  Draft& DraftFor(const std::string& test, const Metric& metric, const Place& place) {
    key.assign(test).append(1, '\0').append(metric.name).append(1, place.has_commit ? '\0' : '\1');
    key += place.machine.bytes();
    // A unit that does not convert begins another series.
    for (;; key += '\0') {
      const auto [entry, added] = index.try_emplace(key, drafts.size());
      if (added) {
        drafts.push_back({{test, metric.name, metric.unit, metric.better, metric.gated,
                           place.machine, "", 0, "", place.machine},
                          policy.LimitsFor(test, metric.name, place.labels).statistic});
      }
      if (ConversionFactor(metric.unit, drafts[entry->second].series.unit))
        return drafts[entry->second];
    }
  }
};

SeriesBuilder::SeriesBuilder(Policy policy) : state_(std::make_unique<State>()) {
  state_->policy = std::move(policy);
}

SeriesBuilder::~SeriesBuilder() = default;

void SeriesBuilder::Add(const Result& result) {
  if (!result.IsTest() || result.status != Status::kSuccess) return;
  ForEachPart(result, [&](const Result& part) { state_->Add(part); });
}

std::vector<Series> SeriesBuilder::Finish() {
  std::vector<Series> all;
  for (Draft& draft : state_->drafts) {
    if (draft.entries.empty()) continue;
    const std::set<std::string> keys = PartingKeys(draft.entries);
    std::map<std::vector<std::string_view>, Entries> parts;
    for (const Entry& entry : std::exchange(draft.entries, {})) {
      std::vector<std::string_view> values;
      values.reserve(keys.size());
      for (const std::string& key : keys) values.push_back(entry.place->labels.Get(key));
      parts[values].push_back(entry);
    }
    for (auto& [values, entries] : parts) {
      Series& series = all.emplace_back(draft.series);
      for (const std::string& key : keys) {
        series.labels = series.labels.With(key, entries[0].place->labels.Get(key));
      }
      series.points = PointsOf(std::move(entries));
    }
  }
  return all;
}

}  // namespace perfstream
