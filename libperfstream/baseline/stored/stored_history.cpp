#include "baseline/stored/stored_history.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/summary.h"
#include "model/run_id.h"
#include "model/units.h"

namespace perfstream {
namespace {

// A label such as a job number makes a new setup at each commit, so the cache needs a bound.
constexpr size_t kCachedStatisticsPerMetric = 8;

}  // namespace

std::vector<StoredCommit> CommitReader::Read(Store& store, const HistoryQuery& query) {
  const std::string repository = policy_.repository.Of(candidate_.labels);
  std::vector<StoredCommit> commits;
  // Most results share their labels and suite with the one before.
  Result shared;
  CommitValue blank{};
  store.Read(query, [&](const Result& result) {
    if (!result.IsTest()) return;
    if (commits.empty() || result.labels != shared.labels || result.suite != shared.suite) {
      shared = {.labels = result.labels, .suite = result.suite};
      blank.setup = SetupOf(result);
      blank.borrowed = policy_.repository.Of(result.labels) != repository;
      if (commits.empty() || commits.back().name != PlaceOf(result.labels)) {
        if (!commits.empty()) ReduceSamples(commits.back());
        commits.push_back({std::string(PlaceOf(result.labels)), result.labels});
      }
    }
    if (candidate_.Holds(result)) return;
    if (result.MeasurementFailed()) {
      commits.back().broken_tests.insert(candidate_.CurrentName(result.test, policy_));
    }
    if (result.status != Status::kSuccess) return;
    blank.run_hash = RunPool::HashOf(RunId::Of(result.run).base) >> 34;
    for (const Metric& metric : result.metrics) {
      if (!metric.measured()) continue;
      const Conversion conversion = ConversionOf(result.test, metric);
      blank.metric = conversion.metric;
      double& resolution = history_.metrics[blank.metric].resolution;
      resolution = std::max(resolution, metric.resolution * conversion.factor);
      const std::tuple key(blank.metric, blank.setup, blank.borrowed != 0);
      Samples& samples = samples_.try_emplace(key, Samples{.value = blank}).first->second;
      samples.pool.Add(result.run, metric, conversion.factor);
      if (metric.verdict && metric.verdict->finding == Finding::kAccepted) {
        samples.value.accepted = true;
      }
    }
  });
  if (!commits.empty()) ReduceSamples(commits.back());
  return commits;
}

uint32_t CommitReader::SetupOf(const Result& result) {
  const Labels configuration = candidate_.InOwnRepository(result.labels.Configuration());
  const auto [entry, added] = setups_.try_emplace(
      {result.suite, std::string(configuration.bytes())}, history_.setups.size());
  if (added) history_.setups.push_back({result.suite, configuration});
  return entry->second;
}

CommitReader::Conversion CommitReader::ConversionOf(const std::string& test, const Metric& metric) {
  const auto [entry, added] =
      conversions_.try_emplace(test + '\0' + metric.name + '\0' + metric.unit);
  if (!added) return entry->second;
  const SeriesName series(candidate_.CurrentName(test, policy_), metric.name);
  for (auto [known, end] = metrics_.equal_range(series); known != end; ++known) {
    const auto factor = ConversionFactor(metric.unit, history_.metrics[known->second].unit);
    if (factor) return entry->second = {known->second, *factor};
  }
  const uint32_t index = metrics_.emplace(series, history_.metrics.size())->second;
  history_.metrics.push_back({series, metric.unit, metric.better, 0});
  return entry->second = {index, 1};
}

// The one that the gate will use for the candidate, whose labels may match other rules.
Statistic CommitReader::StatisticFor(const CommitValue& value) {
  if (statistics_.size() > kCachedStatisticsPerMetric * metrics_.size()) statistics_.clear();
  const auto [entry, added] = statistics_.try_emplace(uint64_t{value.metric} << 32 | value.setup);
  const SeriesName& name = history_.metrics[value.metric].series;
  const auto series = added ? candidate_.series.find(name) : candidate_.series.end();
  if (series == candidate_.series.end()) return entry->second;
  const auto same = series->second.find(history_.setups[value.setup].configuration.bytes());
  const Labels& wanted = (same != series->second.end() ? same : series->second.begin())->second;
  return entry->second = candidate_.LimitsFor(name, wanted, policy_).statistic;
}

void CommitReader::ReduceSamples(StoredCommit& commit) {
  commit.values.reserve(samples_.size());
  for (auto& [key, samples] : std::exchange(samples_, {})) {
    std::vector<double> runs = samples.pool.Values(StatisticFor(samples.value)).values;
    if (std::erase_if(runs, [](double run) { return !std::isfinite(run); }) > 0) {
      commit.broken_tests.insert(history_.metrics[samples.value.metric].series.first);
    }
    if (!runs.empty()) commit.values.emplace_back(samples.value).value = Median(runs);
  }
}

}  // namespace perfstream
