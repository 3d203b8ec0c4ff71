#include "gate/check.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "gate/metric_check.h"
#include "gate/missing.h"

namespace perfstream {
namespace {

void ForgetVerdicts(std::vector<Result>& results) {
  std::erase_if(results, [](const Result& result) { return result.status == Status::kMissing; });
  for (Result& result : results) {
    std::erase_if(result.metrics,
                  [](const Metric& metric) { return metric.verdict && !metric.measured(); });
    for (Metric& metric : result.metrics) metric.verdict.reset();
  }
}

// Weighs one kind of comparison across the suite.
void WeighTogether(std::vector<MetricCheck>& checks, bool gated,
                   const std::optional<Comparison>& (MetricCheck::*comparison)() const,
                   void (MetricCheck::*judge)(const Evidence&)) {
  std::vector<MetricCheck*> members;
  std::vector<Comparison> suite;
  for (MetricCheck& check : checks) {
    if (check.gated() != gated || !(check.*comparison)()) continue;
    members.push_back(&check);
    suite.push_back(*(check.*comparison)());
  }
  const std::vector<Evidence> evidence = Weigh(suite);
  for (size_t i = 0; i < members.size(); ++i) (members[i]->*judge)(evidence[i]);
}

struct Side {
  std::set<std::string> machines;
  std::set<std::string> tests;

  void Add(const Result& result, SeriesKeys& keys) {
    const Labels& machine = keys.MachineOf(result.labels);
    machines.insert(machine.empty() ? "no named machine" : machine.ToString());
    if (!result.metrics.empty()) tests.insert(Quote(result.test));
  }
};

std::string Some(const std::set<std::string>& names) {
  std::vector<std::string> some(names.begin(), names.end());
  if (some.size() > 4) {
    some.resize(3);
    some.push_back(fmt::format("{} more", names.size() - 3));
  }
  return Join(some, ", ");
}

bool Overlap(const std::set<std::string>& first, const std::set<std::string>& second) {
  return std::any_of(first.begin(), first.end(),
                     [&](const std::string& name) { return second.contains(name); });
}

std::string WhyNothingCompared(const std::vector<Result>& candidates, const Baselines& baselines,
                               const Policy& policy, bool within_stream) {
  SeriesKeys keys(policy);
  Side run;
  Side base;
  for (const Result& result : candidates) {
    if (result.IsTest() && !(within_stream && result.role == Role::kBaseline))
      run.Add(result, keys);
  }
  for (const Result* result : baselines.All()) base.Add(*result, keys);
  if (run.tests.empty()) return "this run holds no measurements";
  if (base.tests.empty()) {
    return fmt::format("there is no baseline for this run, from {}", Some(run.machines));
  }
  if (!Overlap(run.machines, base.machines)) {
    return fmt::format(
        "this run is from {} and the baseline from {}. If they are one kind of machine, label both "
        "with one device, or set 'match' in the policy",
        Some(run.machines), Some(base.machines));
  }
  if (Overlap(run.tests, base.tests)) return "this run and the baseline share no gated metric";
  return fmt::format("this run has {} and the baseline {}", Some(run.tests), Some(base.tests));
}

}  // namespace

std::vector<Result> Check(std::vector<Result> candidates, std::vector<Result> baseline,
                          const CheckOptions& options) {
  const auto is_baseline = [](const Result& result) { return result.role == Role::kBaseline; };
  const bool within_stream =
      baseline.empty() && std::any_of(candidates.begin(), candidates.end(), is_baseline);
  ForgetVerdicts(candidates);
  if (within_stream) {
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(baseline), is_baseline);
  }
  std::copy_if(baseline.begin(), baseline.end(), std::back_inserter(candidates),
               [](const Result& result) { return result.IsError(); });
  Baselines baselines(std::move(baseline), options.policy);

  std::vector<MetricCheck> checks;
  for (Result& result : candidates) {
    if (result.status != Status::kSuccess || (within_stream && is_baseline(result))) continue;
    for (Metric& metric : result.metrics) {
      if (metric.measured()) checks.emplace_back(result, metric, baselines, options);
    }
  }
  // Apart, because each further comparison makes the gate more cautious about the others.
  for (const bool gated : {true, false}) {
    WeighTogether(checks, gated, &MetricCheck::change, &MetricCheck::JudgeChange);
  }
  WeighTogether(checks, true, &MetricCheck::creep, &MetricCheck::JudgeCreep);
  for (MetricCheck& check : checks) check.Conclude();

  const bool compared = std::any_of(checks.begin(), checks.end(), [](const MetricCheck& check) {
    return check.gated() && check.compared();
  });
  const std::string why_not =
      compared ? "" : WhyNothingCompared(candidates, baselines, options.policy, within_stream);
  AddMissing(candidates, baselines, options.policy, within_stream);

  // A run that has failed already needs no second cause.
  const bool failed = std::any_of(candidates.begin(), candidates.end(),
                                  [](const Result& result) { return result.MeasurementFailed(); });
  if (!compared && !options.allow_no_baseline && !(failed && checks.empty())) {
    const std::string message = fmt::format(
        "nothing was compared: {}. Give --allow-no-baseline if that is expected", why_not);
    Warn(message);
    candidates.push_back(ErrorTest(message));
  }
  return candidates;
}

}  // namespace perfstream
