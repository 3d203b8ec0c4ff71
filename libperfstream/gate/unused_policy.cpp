#include "gate/unused_policy.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "gate/overall.h"

namespace perfstream {
namespace {

// Each entry that is looked at closely costs a pass over all tests.
constexpr size_t kMostExamined = 50;

class UsageReport {
 public:
  UsageReport(const Policy& policy, const RunScopes& scopes, Doubts& doubts)
      : policy_(policy), scopes_(scopes), doubts_(doubts) {}

  void Add(const Result& result, bool of_run) {
    std::set<std::string>& metrics = tests_[result.test];
    if (!result.former_test.empty()) tests_[result.former_test];
    if (configurations_.try_emplace(std::string(result.labels.WithoutRun().bytes()), result.labels)
            .second) {
      for (const Label& label : result.labels.all()) keys_.insert(label.key);
    }
    if (of_run && result.status != Status::kSuccess) unmeasured_.insert(result.test);
    for (const Metric& metric : result.metrics) {
      metrics.insert(metric.name);
      const MetricId id{result.test, metric.name, result.labels, result.former_test};
      const std::vector<const Policy::Rule*> rules = policy_.rules.For(id);
      const bool gated =
          rules.empty() || policy_.LimitsFor(id.test, id.metric, id.labels, id.former_test)
                               .Gates(metric.better, metric.gated);
      for (const Policy::Rule* rule : rules) {
        const bool acts = gated || rule->gate || !rule->statistics.empty() ||
                          (rule->HasBudget() && rule->subject.NamesMetric());
        (acts ? used_ : ungated_).insert(&rule->subject);
      }
      for (const auto* accept : policy_.accepts.For(id)) used_.insert(&accept->subject);
      for (const auto* removal : policy_.removed.For(id)) used_.insert(&removal->subject);
    }
  }

  void Finish() {
    if (tests_.empty()) return;
    for (const std::string& key : policy_.machine.match.value_or(std::vector<std::string>())) {
      if (keys_.contains(key)) continue;
      doubts_.Note(fmt::format("the policy's 'match' names the label {}, which no result has{}",
                               Quote(key), Suggestion(key, {keys_.begin(), keys_.end()})));
    }
    for (const Policy::Rule& rule : policy_.rules) Examine(rule.subject, "rule", rule.HasBudget());
    for (const Policy::Accept& accept : policy_.accepts) Examine(accept.subject, "accept", false);
    for (const Policy::Removal& removal : policy_.removed)
      Examine(removal.subject, "removed", false);
    for (const auto& [from, rename] : policy_.renames) {
      const std::string name = policy_.CurrentName(from);
      const auto next = tests_.lower_bound(name + "(");
      if (tests_.contains(name) || (next != tests_.end() && next->first.starts_with(name + "(")))
        continue;
      Examine({.tests = {GlobEscape(name)}, .where = rename.where}, "renamed", false);
    }
  }

 private:
  void Examine(const Subject& subject, std::string_view kind, bool is_budget) {
    if (used_.contains(&subject) || AnyGlobMatches(subject.tests, kOverallTest)) return;
    std::string hint;
    const std::string why = WhyUnused(subject, hint);
    if (why.empty()) return;
    doubts_.Add({fmt::format("{}: this [[{}]] does nothing: {}{}", subject.where, kind, why, hint),
                 is_budget && !hint.empty()});
  }

  // Empty if it is excused.
  std::string WhyUnused(const Subject& subject, std::string& hint) {
    if (ungated_.contains(&subject))
      return "what it matches is not gated; name the metric, and add gate = true";
    for (const Label& label : subject.labels) {
      if (!keys_.contains(label.key) && !label.value.empty())
        hint = Suggestion(label.key, {keys_.begin(), keys_.end()});
      if (!hint.empty()) return "no result has the label " + Quote(label.key);
    }
    if (examined_ == kMostExamined) return "";
    const auto here = std::ranges::find_if(
        configurations_, [&](const auto& one) { return LabelsMatch(subject.labels, one.second); });
    if (here == configurations_.end()) return "";
    ++examined_;

    std::vector<std::string> tests;
    std::set<std::string> metrics;
    for (const auto& [test, own] : tests_) {
      tests.push_back(test);
      if (!subject.tests.empty() && !AnyGlobMatches(subject.tests, test)) continue;
      if (unmeasured_.contains(test) ||
          !scopes_.Cover({.test = test, .labels = here->second},
                         subject.metrics.empty() ? "" : subject.metrics[0]))
        return "";
      metrics.insert(own.begin(), own.end());
    }
    if (!metrics.empty()) {
      const auto matches = [&](const std::string& metric) {
        return AnyGlobMatches(subject.metrics, metric);
      };
      // Then the test exists, but only on other machines.
      if (subject.metrics.empty() || std::ranges::any_of(metrics, matches)) return "";
      hint = Suggestion(subject.metrics[0], {metrics.begin(), metrics.end()});
      return "no metric matches " + Quote(Join(subject.metrics, "', '"));
    }
    if (subject.tests.empty() || scopes_.MayLeaveOut(subject.tests, here->second)) return "";
    hint = Suggestion(subject.tests[0], tests);
    return "no test matches " + Quote(Join(subject.tests, "', '"));
  }

  const Policy& policy_;
  const RunScopes& scopes_;
  Doubts& doubts_;
  std::map<std::string, std::set<std::string>> tests_;  // with their metrics
  std::set<std::string> unmeasured_;
  std::map<std::string, Labels> configurations_;
  std::set<std::string> keys_;
  std::unordered_set<const Subject*> used_;
  std::unordered_set<const Subject*> ungated_;
  size_t examined_ = 0;
};

}  // namespace

void NameUnusedEntries(const Policy& policy, const std::vector<Result>& run,
                       const BaselineSource& baselines, const RunScopes& scopes, Doubts& doubts) {
  if (policy.rules.empty() && policy.accepts.empty() && policy.removed.empty() &&
      policy.renames.empty() && !policy.machine.match)
    return;
  UsageReport report(policy, scopes, doubts);
  for (const Result& result : run) {
    if (result.IsTest()) report.Add(result, true);
  }
  for (const Result* result : baselines.All()) report.Add(*result, false);
  report.Finish();
}

}  // namespace perfstream
