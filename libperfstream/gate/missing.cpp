#include "gate/missing.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "gate/wording.h"
#include "model/selection.h"

namespace perfstream {
namespace {

class MissingFinder {
 public:
  MissingFinder(std::vector<Result>& run, const Policy& policy, bool by_version)
      : run_(run), policy_(policy), keys_(policy), by_version_(by_version) {
    for (size_t i = 0; i < run.size(); ++i) {
      const Result& result = run[i];
      if (result.scope) scoped_markers_.push_back(i);
      if (!result.IsTest() || (by_version && result.role == Role::kBaseline)) continue;
      const std::string machine(keys_.MachineOf(result.labels).bytes());
      places_[machine].try_emplace(VersionOf(result), result.labels);
      configurations_.emplace(result.labels.Configuration().bytes());
      by_series_[keys_.Of(result)].push_back(i);
    }
  }

  void Expect(const Result& baseline) {
    const auto present = places_.find(std::string(keys_.MachineOf(baseline.labels).bytes()));
    if (present == places_.end()) return;
    for (const auto& [version, example] : present->second) {
      for (const Metric& metric : baseline.metrics) Expect(baseline, metric, version, example);
    }
  }

 private:
  // Each version of a comparison, and each push to a pull request, must have every test.
  std::string VersionOf(const Result& result) const {
    const Labels& labels = result.labels;
    if (by_version_) return std::string(labels.Get(label::kVersion));
    if (labels.Get(label::kPr).empty()) return "";
    return std::string(
        labels.Get(labels.Get(label::kPrHead).empty() ? label::kCommit : label::kPrHead));
  }

  void Expect(const Result& baseline, const Metric& metric, const std::string& version,
              const Labels& example) {
    const std::vector<size_t> stand_ins = StandIns(baseline, version);
    const auto answers = [&](size_t i) {
      return run_[i].MeasurementFailed() || run_[i].FindMetric(metric.name);
    };
    if (std::any_of(stand_ins.begin(), stand_ins.end(), answers)) return;

    Result expected{
        .test = baseline.test,
        .status = Status::kMissing,
        .labels = baseline.labels.Configuration().With(example.Filtered(label::IsOfCode).all()),
        .suite = baseline.suite,
        .origin = baseline.origin};
    if (by_version_) expected.labels = expected.labels.With(label::kVersion, version);
    const Limits limits = policy_.LimitsFor(expected.test, metric.name, expected.labels);
    if (!limits.gate.value_or(metric.gated) || metric.better == Better::kNeither ||
        policy_.IsRemoved(expected.test, metric.name, expected.labels) ||
        !InScope(expected, metric.name)) {
      return;
    }
    if (stand_ins.empty()) {
      by_series_[keys_.Of(expected)].push_back(run_.size());
      run_.push_back(std::move(expected));
    }
    Result& owner = stand_ins.empty() ? run_.back() : run_[stand_ins[0]];
    owner.metrics.push_back({.name = metric.name,
                             .unit = metric.unit,
                             .better = metric.better,
                             .verdict = VerdictOn(owner, {&baseline, &metric}, limits)});
  }

  // The run's results that answer for the baseline's. Where the run has the baseline's very
  // configuration, LLVM 19 say, a result for LLVM 20 does not.
  std::vector<size_t> StandIns(const Result& baseline, const std::string& version) {
    std::vector<size_t> found = by_series_[keys_.Of(baseline)];
    const Labels configuration = baseline.labels.Configuration();
    const bool exact = !by_version_ && configurations_.contains(std::string(configuration.bytes()));
    std::erase_if(found, [&](size_t i) {
      const Labels& labels = run_[i].labels;
      // A failure may come before its producer has learnt all of its labels.
      return VersionOf(run_[i]) != version ||
             (exact && !run_[i].MeasurementFailed() && labels != baseline.labels &&
              labels.Configuration() != configuration);
    });
    return found;
  }

  bool InScope(const Result& expected, std::string_view metric) {
    const auto covers = [&](size_t i) {
      const Scope& scope = *run_[i].scope;
      const Labels& machine = keys_.MachineOf(run_[i].labels);
      const auto selects = [&](const Selection& selection) {
        return Selects(selection, expected) && SelectsMetric(selection, metric);
      };
      return (scope.suite.empty() || expected.suite.empty() || scope.suite == expected.suite) &&
             std::all_of(
                 machine.all().begin(), machine.all().end(),
                 [&](const Label& own) { return expected.labels.Get(own.key) == own.value; }) &&
             std::all_of(scope.selections.begin(), scope.selections.end(), selects);
    };
    return scoped_markers_.empty() ||
           std::any_of(scoped_markers_.begin(), scoped_markers_.end(), covers);
  }

  static std::shared_ptr<const Verdict> VerdictOn(const Result& owner, MetricOf baseline,
                                                  const Limits& limits) {
    const bool only_metric = owner.status == Status::kSuccess;
    Verdict verdict{.grade = limits.missing, .finding = std::string(finding::kMissing)};
    verdict.reason =
        fmt::format("the baseline measured it, but this run {}",
                    owner.status == Status::kMissing || only_metric ? "lacks it" : "skipped it");
    if (!owner.reason.empty()) verdict.reason += ": " + std::string(Trim(owner.reason));
    const Runs runs = RunsOf(*baseline.result, *baseline.metric);
    verdict.baseline = ValueOf(*baseline.metric);
    verdict.baseline_runs = runs.values.size();
    verdict.baseline_labels = baseline.result->labels;
    if (verdict.grade == Grade::kFail) {
      verdict.remedy =
          PolicyEntry("removed", owner.test, only_metric ? baseline.metric->name : "", {});
    }
    return std::make_shared<const Verdict>(std::move(verdict));
  }

  std::vector<Result>& run_;
  const Policy& policy_;
  SeriesKeys keys_;
  bool by_version_;
  std::vector<size_t> scoped_markers_;
  // By machine and version, the labels of one result.
  std::map<std::string, std::map<std::string, Labels>> places_;
  std::set<std::string> configurations_;
  std::unordered_map<std::string, std::vector<size_t>> by_series_;
};

}  // namespace

void AddMissing(std::vector<Result>& run, const Baselines& baselines, const Policy& policy,
                bool by_version) {
  MissingFinder finder(run, policy, by_version);
  for (const Result* baseline : baselines.All()) finder.Expect(*baseline);
}

}  // namespace perfstream
