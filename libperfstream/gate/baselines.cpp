#include "gate/baselines.h"

#include <algorithm>
#include <cmath>

#include "base/summary.h"
#include "gate/series.h"
#include "model/units.h"

namespace perfstream {
namespace {

bool IsBaseline(const Result& result) {
  return result.role == Role::kCandidate || result.role == Role::kBaseline;
}

size_t Distance(const Labels& first, const Labels& second) {
  const std::vector<std::string> keys = DifferingKeys(first, second);
  return std::count_if(keys.begin(), keys.end(), [](const std::string& key) {
    return !label::IsOfRun(key) && !label::IsOfCode(key);
  });
}

}  // namespace

const Labels& SeriesKeys::MachineOf(const Labels& labels) {
  const auto [entry, added] = machines_.try_emplace(std::string(labels.bytes()));
  if (added) entry->second = policy_.Machine(labels);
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
    by_series_[keys_.Of(result)].push_back(&result);
  }
}

MetricOf Baselines::Nearest(const Result& candidate, std::string_view metric) {
  MetricOf best;
  size_t least = 0;
  const auto series = by_series_.find(keys_.Of(candidate));
  if (series == by_series_.end()) return best;
  for (const Result* result : series->second) {
    const Metric* found = IsBaseline(*result) ? result->FindMetric(metric) : nullptr;
    if (!found) continue;
    const size_t distance = Distance(result->labels, candidate.labels);
    if (!best.result || distance < least ||
        (distance == least && !IsOlder(result->labels, best.result->labels))) {
      best = {result, found};
      least = distance;
    }
  }
  return best;
}

std::vector<double> Baselines::Earlier(MetricOf baseline, Role role, Statistic statistic,
                                       std::string_view unit) {
  std::vector<double> values;
  for (const Result* result : by_series_.at(keys_.Of(*baseline.result))) {
    const Metric* metric =
        result->role == role ? result->FindMetric(baseline.metric->name) : nullptr;
    if (!metric || Distance(result->labels, baseline.result->labels) > 0) continue;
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

std::vector<std::string> DifferingKeys(const Labels& first, const Labels& second) {
  std::vector<std::string> keys;
  if (first == second) return keys;
  for (const Label& label : first.all()) {
    if (second.Get(label.key) != label.value) keys.push_back(label.key);
  }
  for (const Label& label : second.all()) {
    if (first.Get(label.key).empty()) keys.push_back(label.key);
  }
  return keys;
}

}  // namespace perfstream
