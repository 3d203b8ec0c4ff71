#include "gate/baselines.h"

#include <algorithm>
#include <cmath>

#include "base/summary.h"
#include "model/order.h"
#include "model/units.h"

namespace perfstream {
namespace {

bool IsBaseline(const Result& result) {
  return result.role == Role::kCandidate || result.role == Role::kBaseline;
}

// Of two that the labels cannot put in order, the later in the stream.
bool IsNewer(const Result& first, const Result& second) {
  if (IsOlder(second.labels, first.labels)) return true;
  return !IsOlder(first.labels, second.labels) && &first > &second;
}

}  // namespace

const Labels& SeriesKeys::MachineOf(const Labels& labels) {
  const auto [entry, added] = machines_.try_emplace(std::string(labels.bytes()));
  if (added) entry->second = policy_.machine.Of(labels);
  return entry->second;
}

std::string SeriesKeys::Of(const Result& result) {
  return std::string(result.test).append(1, '\0').append(MachineOf(result.labels).bytes());
}

Baselines::Baselines(std::vector<Result> results, const Policy& policy)
    : results_(std::move(results)), keys_(policy) {
  std::erase_if(results_, [](const Result& result) {
    return !result.IsTest() || result.status != Status::kSuccess;
  });
  for (Result& result : results_) {
    result.test = policy.CurrentName(result.test);
    std::erase_if(result.metrics, [](const Metric& metric) { return !metric.measured(); });
    const std::string_view configuration = result.labels.Configuration().bytes();
    auto& by_metric = by_test_[keys_.Of(result)];
    for (const Metric& metric : result.metrics) {
      Measurements& known = by_metric[metric.name][configuration];
      if (!IsBaseline(result)) {
        known.earlier.push_back({&result, &metric});
      } else if (!known.newest.result || IsNewer(result, *known.newest.result)) {
        known.newest = {&result, &metric};
      }
    }
  }
}

MetricOf Baselines::Nearest(const Result& candidate, std::string_view metric) {
  const auto& by_metric = by_test_[keys_.Of(candidate)];
  const auto found = by_metric.find(metric);
  if (found == by_metric.end()) return {};
  const ByConfiguration& series = found->second;
  const auto same = series.find(candidate.labels.Configuration().bytes());
  if (same != series.end() && same->second.newest.result) return same->second.newest;

  MetricOf best;
  size_t least = SIZE_MAX;
  for (const auto& [configuration, known] : series) {
    const Result* result = known.newest.result;
    if (!result) continue;
    const size_t distance = DifferingKeys(result->labels, candidate.labels).size();
    if (distance < least || (distance == least && IsNewer(*result, *best.result))) {
      best = known.newest;
      least = distance;
    }
  }
  return best;
}

std::vector<double> Baselines::Earlier(MetricOf baseline, Role role, Statistic statistic,
                                       std::string_view unit) {
  std::vector<double> values;
  const ByConfiguration& series = by_test_.at(keys_.Of(*baseline.result)).at(baseline.metric->name);
  for (const auto& [result, metric] :
       series.at(baseline.result->labels.Configuration().bytes()).earlier) {
    if (result->role != role) continue;
    const std::vector<double> runs = ValuesIn({result, metric}, statistic, unit);
    if (result->labels.Get(label::kCommit).empty()) {
      values.insert(values.end(), runs.begin(), runs.end());  // Each is of another day.
    } else if (!runs.empty()) {
      values.push_back(Median(runs));
    }
  }
  return values;
}

std::vector<const Result*> Baselines::All() const {
  std::vector<const Result*> all;
  for (const Result& result : results_) {
    if (IsBaseline(result)) all.push_back(&result);
  }
  return all;
}

std::vector<double> ValuesIn(MetricOf measurement, Statistic statistic, std::string_view unit) {
  std::vector<double> values = RunsOf(*measurement.result, *measurement.metric, statistic).values;
  const double factor = ConversionFactor(measurement.metric->unit, unit).value_or(NAN);
  for (double& value : values) value *= factor;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  return values;
}

}  // namespace perfstream
