#include "gate/scopes.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {

RunScopes::RunScopes(const std::vector<Result>& run, const Policy& policy) {
  for (const Result& result : run) {
    if (!result.scope) continue;
    const std::vector<Selection>& selections = result.scope->selections;
    producers_.push_back({result.scope, policy.machine.Of(result.labels),
                          std::vector<Selector>(selections.begin(), selections.end())});
  }
}

bool RunScopes::Producer::Concerns(const Result& result) const {
  return (scope->suite.empty() || result.suite.empty() || scope->suite == result.suite) &&
         std::ranges::all_of(machine.all(), [&](const Label& own) {
           return result.labels.Get(own.key) == own.value;
         });
}

bool RunScopes::Producer::Selects(const Result& result, std::string_view metric) const {
  return std::ranges::all_of(selectors, [&](const Selector& selector) {
    return selector.Selects(result) && (metric.empty() || selector.SelectsMetric(metric));
  });
}

bool RunScopes::Cover(const Result& result, std::string_view metric) const {
  return producers_.empty() || std::ranges::any_of(producers_, [&](const Producer& producer) {
           return producer.Concerns(result) && producer.Selects(result, metric);
         });
}

bool RunScopes::LeaveOut(const Result& result, std::string_view metric) const {
  return std::ranges::any_of(producers_, [&](const Producer& producer) {
    return producer.Concerns(result) && !producer.Selects(result, metric);
  });
}

// Nothing lists the tests that were left out, so a glob stands in for an id. Other shards' tests
// are listed.
bool RunScopes::MayLeaveOut(const std::vector<std::string>& globs, const Labels& labels) const {
  for (const Producer& producer : producers_) {
    for (const Selection& selection : producer.scope->selections) {
      for (const std::string& other : selection.excluded_tests) {
        if (AnyGlobMatches(globs, other)) return true;
      }
    }
  }
  return std::ranges::any_of(
      globs, [&](const std::string& glob) { return !Cover({.test = glob, .labels = labels}, ""); });
}

// Each shard may run on a host of its own, so machines are counted and not matched: a shard is
// absent if fewer machines sent it than sent another.
std::vector<std::string> RunScopes::AbsentShards() const {
  std::map<std::pair<std::string, int64_t>, std::map<int64_t, std::set<std::string_view>>> suites;
  for (const Producer& producer : producers_) {
    const std::vector<std::string_view> parts = Split(producer.scope->shard, '/');
    if (parts.size() != 2) continue;
    suites[{producer.scope->suite, ParseInteger(parts[1]).value_or(0)}]
          [ParseInteger(parts[0]).value_or(0)]
              .insert(producer.machine.bytes());
  }
  constexpr size_t kMostNamed = 10;
  std::vector<std::string> absent;
  for (auto& [suite, shards] : suites) {
    size_t most = 0;
    for (const auto& [shard, machines] : shards) most = std::max(most, machines.size());
    std::vector<std::string> names;
    for (int64_t shard = 1; shard <= suite.second && names.size() < kMostNamed; ++shard) {
      if (shards[shard].size() < most) names.push_back(fmt::format("{}/{}", shard, suite.second));
    }
    if (names.empty()) continue;
    absent.push_back(fmt::format("shard {} of {} never came{}", Join(names, ", "),
                                 suite.first.empty() ? "the suite" : Quote(suite.first),
                                 most > 1 ? " from every machine" : ""));
  }
  return absent;
}

}  // namespace perfstream
