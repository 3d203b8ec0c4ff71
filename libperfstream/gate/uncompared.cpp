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

  void Add(const Result& result, const Policy& policy) {
    const Labels machine = policy.machine.Of(result.labels);
    machines.insert(machine.empty() ? "no named machine" : machine.ToString());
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

}  // namespace

std::string WhyNothingCompared(const std::deque<MetricCheck>& checks,
                               const BaselineSource& baselines, const Policy& policy) {
  if (std::ranges::any_of(checks, &MetricCheck::compared)) return "";
  Side run;
  Side base;
  for (const MetricCheck& check : checks) run.Add(check.result(), policy);
  for (const Result* result : baselines.All()) base.Add(*result, policy);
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

}  // namespace perfstream
