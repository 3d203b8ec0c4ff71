#include "gate/uncompared.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace perfstream {
namespace {

using Names = std::set<std::string>;

struct Side {
  Names machines;
  Names tests;

  void Add(const Result& result, const std::string& machine) {
    machines.insert(machine);
    if (!result.metrics.empty()) tests.insert(Quote(result.test));
  }
};

std::string Some(const Names& names) {
  std::vector<std::string> some(names.begin(), names.end());
  if (some.size() > 4) {
    some.resize(3);
    some.push_back(fmt::format("{} more", names.size() - 3));
  }
  return Join(some, ", ");
}

bool Overlap(const Names& first, const Names& second) {
  return std::ranges::any_of(first, [&](const std::string& name) { return second.contains(name); });
}

std::string MachineName(const Labels& labels, const MachineRule& rule) {
  Labels machine = rule.Of(labels);
  if (const Label* processor = rule.ProcessorOf(labels)) machine = Labels({*processor});
  return machine.empty() ? "no named machine" : machine.ToString();
}

std::string Why(const Side& run, const Side& base) {
  if (run.tests.empty()) return "this run holds no measurements";
  if (base.tests.empty()) return "there is no baseline for this run, from " + Some(run.machines);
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

std::string ExplainUncompared(const std::deque<MetricCheck>& checks,
                              const BaselineSource& baselines, const Policy& policy,
                              Doubts& doubts) {
  MachineCache machines(policy.machine);
  const bool any = std::ranges::any_of(checks, &MetricCheck::compared);
  // A budget that holds does not make up for the rest of a machine's metrics.
  std::set<std::string_view> known;
  for (const MetricCheck& check : checks) {
    if (check.has_baseline()) known.insert(machines.Of(check.result().labels).bytes());
  }
  Side run;
  for (const MetricCheck& check : checks) {
    const Labels& labels = check.result().labels;
    if (!any ||
        (check.gated() && !check.compared() && !known.contains(machines.Of(labels).bytes()))) {
      run.Add(check.result(), MachineName(labels, policy.machine));
    }
  }
  if (any && run.machines.empty()) return "";
  Side base;
  for (const Result* result : baselines.All())
    base.Add(*result, MachineName(result->labels, policy.machine));
  const std::string advice = ". Give --allow-no-baseline if that is expected";
  if (!any) return "nothing was compared: " + Why(run, base) + advice;
  if (base.machines.empty()) return "";  // Only budgets were asked for.
  doubts.Warn(fmt::format(
      "nothing from {} was compared with a baseline, which has none of its tests there. "
      "It is from {}{}",
      Some(run.machines), Some(base.machines), advice));
  return "";
}

}  // namespace perfstream
