#include "gate/incomplete.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "model/parts.h"
#include "model/run_id.h"

namespace perfstream {
namespace {

using Invocations = std::set<std::string>;

// Empty for a result of perfstream-run.
Invocations InvocationsOf(const MetricCheck& check) {
  Invocations invocations;
  ForEachPart(check.result(), [&](const Result& part) {
    if (!part.round.empty() || part.run.empty() || !part.FindMetric(check.metric().name)) return;
    invocations.emplace(RunId::Of(part.run).base);
  });
  return invocations;
}

// The checks are of one suite, machine and commit.
void MarkAmong(const std::vector<MetricCheck*>& checks, const RunScopes& scopes) {
  const auto [fewest, most] = std::ranges::minmax(checks, {}, &MetricCheck::runs);
  if (fewest->runs() == most->runs()) return;

  std::vector<Invocations> invocations;
  invocations.reserve(checks.size());
  std::map<std::string, size_t> widest;  // the most invocations that any test of each is in
  bool baseline_even = true;
  for (const MetricCheck* check : checks) {
    const Invocations& own = invocations.emplace_back(InvocationsOf(*check));
    for (const std::string& name : own) widest[name] = std::max(widest[name], own.size());
    const uint64_t before = check->verdict().baseline_runs;
    baseline_even = baseline_even && (before == 0 || before == most->runs());
  }
  for (size_t i = 0; i < checks.size(); ++i) {
    MetricCheck& check = *checks[i];
    if (invocations[i].empty() || scopes.LeaveOut(check.result(), check.metric().name)) continue;
    size_t present = invocations[i].size();
    size_t expected = widest[*invocations[i].begin()];
    if (present == expected && baseline_even && check.verdict().baseline_runs > 0) {
      present = check.runs();
      expected = most->runs();
    }
    if (present < expected)
      check.MarkIncomplete(fmt::format("it is in only {} of {} runs", present, expected));
  }
}

}  // namespace

void MarkIncomplete(std::deque<MetricCheck>& checks, const std::vector<Result>& run,
                    const RunScopes& scopes, const Policy& policy) {
  std::set<std::pair<std::string_view, std::string>> skipped;
  for (const Result& result : run) {
    if (result.status == Status::kSkip)
      skipped.emplace(result.test, result.labels.WithoutRun().bytes());
  }
  MachineCache machines(policy.machine);
  std::map<std::array<std::string_view, 4>, std::vector<MetricCheck*>> groups;
  for (MetricCheck& check : checks) {
    if (!check.gated() || !check.is_main()) continue;
    const Result& result = check.result();
    if (!skipped.empty() &&
        skipped.contains({result.test, std::string(result.labels.WithoutRun().bytes())})) {
      check.MarkIncomplete("some of the runs skipped it");
      continue;
    }
    groups[{result.suite, machines.Of(result.labels).bytes(), result.labels.Get(label::kCommit),
            result.labels.Get(label::kVersion)}]
        .push_back(&check);
  }
  for (const auto& [key, group] : groups) MarkAmong(group, scopes);
}

}  // namespace perfstream
