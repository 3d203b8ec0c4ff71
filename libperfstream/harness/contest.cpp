#include "harness/contest.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "model/merge.h"
#include "model/units.h"

namespace perfstream {
namespace {

void Shuffle(std::vector<size_t>& order) {
  static std::minstd_rand generator{std::random_device()()};
  std::ranges::shuffle(order, generator);
}

std::map<std::string, Result> MergedByTest(const std::vector<Result>& results) {
  Merger merger(std::vector<std::string>{});
  for (const Result& result : results) merger.Add(result);
  std::map<std::string, Result> merged;
  merger.Finish([&](Result& result) { merged[result.test] = result; });
  return merged;
}

std::optional<Question> Ask(const Result& baseline, const Result& candidate, const Metric& metric,
                            const Policy& policy) {
  const Metric* before = baseline.FindMetric(metric.name);
  if (before == nullptr) return std::nullopt;
  const Limits limits = policy.LimitsFor(candidate.test, metric.name, candidate.labels);
  Question question = {
      .test = candidate.test,
      .metric = metric.name,
      .unit = metric.unit,
      .gated = limits.Gates(metric.better, metric.gated),
      .comparison = {.baseline = RunsOf(baseline, *before, limits.statistic).values,
                     .candidate = RunsOf(candidate, metric, limits.statistic).values,
                     .higher_is_better = metric.better == Better::kHigher,
                     .warn_limit = limits.warn / 100,
                     .fail_limit = limits.fail / 100}};
  const Comparison& runs = question.comparison;
  if (runs.baseline.empty() || runs.candidate.empty()) return std::nullopt;
  return question;
}

}  // namespace

Contest::Contest(const std::vector<Site*>& sites, const std::vector<Case>& cases, bool remember,
                 Consumer consumer)
    : sites_(sites), remember_(remember), consumer_(std::move(consumer)) {
  for (const Case& subject : cases) {
    Table& table = tables_.emplace_back();
    for (Site* site : sites) {
      const bool baseline = sites.size() > 1 && table.trials.empty();
      table.order.push_back(table.trials.size());
      table.trials.emplace_back(*site, subject, baseline ? Role::kBaseline : Role::kCandidate);
    }
    table.results.resize(sites.size());
  }
}

void Contest::Withdraw(size_t site, const Failure& failure) {
  for (Table& table : tables_) consumer_(table.trials[site].End(failure), *sites_[site]);
}

// A random order, rotated until each version has had each place, so that none gains from drift.
void Contest::Turn(size_t case_index, const std::function<void(const Site&)>& before) {
  Table& table = tables_[case_index];
  if (table.turns++ % table.order.size() == 0) Shuffle(table.order);
  std::rotate(table.order.begin(), table.order.begin() + 1, table.order.end());
  for (const size_t site : table.order) {
    if (table.trials[site].ended()) continue;
    before(*sites_[site]);
    for (Result& result : table.trials[site].Run()) {
      consumer_(result, *sites_[site]);
      if (remember_ && result.status == Status::kSuccess) {
        table.results[site].push_back(std::move(result));
      }
    }
  }
}

size_t Contest::Players(size_t case_index) const {
  return std::ranges::count(tables_[case_index].trials, false, &Trial::ended);
}

std::vector<Question> Contest::Questions(const Policy& policy) const {
  std::vector<Question> questions;
  for (size_t index = 0; index < tables_.size(); ++index) {
    const Table& table = tables_[index];
    if (table.trials[0].ended()) continue;
    const std::map<std::string, Result> baselines = MergedByTest(table.results[0]);
    for (size_t site = 1; site < sites_.size(); ++site) {
      if (table.trials[site].ended()) continue;
      for (const auto& [test, candidate] : MergedByTest(table.results[site])) {
        const auto baseline = baselines.find(test);
        if (baseline == baselines.end()) continue;
        for (const Metric& metric : candidate.metrics) {
          if (std::optional<Question> question = Ask(baseline->second, candidate, metric, policy)) {
            questions.emplace_back(std::move(*question)).case_index = index;
          }
        }
      }
    }
  }
  return questions;
}

std::vector<Evidence> Weigh(const std::vector<Question>& questions, Looks looks) {
  std::vector<Comparison> suite;
  suite.reserve(questions.size());
  for (const Question& question : questions) suite.push_back(question.comparison);
  return suite.empty() ? std::vector<Evidence>{} : Weigh(suite, looks);
}

}  // namespace perfstream
