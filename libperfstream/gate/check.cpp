#include "gate/check.h"

#include <algorithm>
#include <deque>

#include "gate/metric_check.h"
#include "gate/missing.h"
#include "gate/uncompared.h"

namespace perfstream {
namespace {

void ForgetVerdicts(std::vector<Result>& results) {
  std::erase_if(results, [](const Result& result) { return result.status == Status::kMissing; });
  for (Result& result : results) {
    std::erase_if(result.metrics,
                  [](const Metric& metric) { return metric.verdict && !metric.measured(); });
    for (Metric& metric : result.metrics) metric.verdict.reset();
    std::erase_if(result.doubts, [](const Doubt& doubt) { return doubt.from_gate; });
    result.overall.clear();
  }
}

void WeighChanges(std::deque<MetricCheck>& checks, bool gated, Looks looks, Checked& checked) {
  std::vector<MetricCheck*> members;
  std::vector<Comparison> suite;
  for (MetricCheck& check : checks) {
    if (check.gated() != gated || !check.change()) continue;
    members.push_back(&check);
    suite.push_back(std::move(*check.change()));
  }
  const std::vector<Evidence> evidence = Weigh(suite, looks);
  for (size_t i = 0; i < members.size(); ++i) {
    members[i]->JudgeChange(evidence[i]);
    const Result& result = members[i]->result();
    checked.weighed.push_back({static_cast<size_t>(&result - checked.results.data()),
                               static_cast<size_t>(&members[i]->metric() - result.metrics.data()),
                               gated, std::move(suite[i]), evidence[i]});
  }
}

void WeighCreep(std::deque<MetricCheck>& checks) {
  std::vector<Comparison> suite;
  for (const MetricCheck& check : checks) {
    if (check.creep()) suite.push_back(*check.creep());
  }
  const std::vector<Evidence> evidence = Weigh(suite);
  auto next = evidence.begin();
  for (MetricCheck& check : checks) {
    if (check.creep()) check.JudgeCreep(*next++);
  }
}

}  // namespace

Checked Check(std::vector<Result> run, BaselineSource& baselines, const CheckOptions& options,
              bool versions) {
  Checked checked{std::move(run)};
  std::vector<Result>& results = checked.results;
  ForgetVerdicts(results);

  std::deque<MetricCheck> checks;
  for (Result& result : results) {
    if (result.status != Status::kSuccess || (versions && result.role == Role::kBaseline)) continue;
    for (Metric& metric : result.metrics) {
      if (!metric.measured()) continue;
      checks.emplace_back(result, metric, baselines.For(result.test, metric.name, result.labels),
                          options, checked.doubts);
    }
  }
  // Apart, because each further comparison makes the gate more cautious about the others.
  for (const bool gated : {true, false}) WeighChanges(checks, gated, options.looks, checked);
  WeighCreep(checks);
  for (MetricCheck& check : checks) check.Conclude();

  // A run that has failed already needs no second cause.
  const bool excused = options.allow_no_baseline ||
                       (checks.empty() && std::ranges::any_of(results, &Result::MeasurementFailed));
  if (const std::string why = excused ? "" : WhyNothingCompared(checks, baselines, options.policy);
      !why.empty()) {
    checked.problem =
        "nothing was compared: " + why + ". Give --allow-no-baseline if that is expected";
  }
  AddMissing(results, baselines, options.policy, versions);
  return checked;
}

}  // namespace perfstream
