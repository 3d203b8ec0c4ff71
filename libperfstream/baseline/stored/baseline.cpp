#include "baseline/stored/baseline.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "base/clock.h"
#include "base/summary.h"
#include "history/window.h"
#include "model/configuration.h"
#include "model/parts.h"
#include "model/possible.h"

namespace perfstream {
namespace {

// A configuration that has lain idle for longer no longer says which tests there are.
constexpr size_t kIdleCommits = 20;

using Values = std::vector<const CommitValue*>;
using Timeline = Values;  // of one series, oldest first

// Works on one candidate's history.
class BaselineSelection {
 public:
  BaselineSelection(const Candidate& candidate, const Policy& policy, StoredHistory history)
      : candidate_(candidate), policy_(policy), history_(std::move(history)) {
    std::vector<Timeline*> timeline_of;
    timeline_of.reserve(history_.metrics.size());
    for (const StoredMetric& metric : history_.metrics) {
      timeline_of.push_back(&timelines_[metric.series]);
    }
    for (uint32_t commit = 0; commit < history_.commits.size(); ++commit) {
      for (CommitValue& value : history_.commits[commit].values) {
        value.commit = commit;
        timeline_of[value.metric]->push_back(&value);
      }
    }
    for (const auto& [series, configurations] : candidate.series) SelectFor(series, configurations);
    SelectExpectedTests();
  }

  // Under the baseline's configuration, by which the gate finds them.
  void WriteEarlier(const ResultVisitor& visit) {
    for (auto& [when, values] : earlier_) {
      const StoredCommit& commit = history_.commits[when.first];
      const bool dated = commit.labels.Get(label::kCommit).empty();
      std::ranges::stable_sort(values, {}, &EarlierEntry::setup);
      Result result{.role = when.second};
      for (size_t i = 0; i < values.size(); ++i) {
        const auto& [value, setup, metric] = values[i];
        if (i == 0 || values[i - 1].setup != setup) {
          result.labels = history_.setups[setup].configuration.With(
              dated ? label::kTime : label::kCommit, commit.name);
        }
        const StoredMetric& stored = history_.metrics[metric];
        result.test = stored.series.first;
        result.metrics.push_back({stored.series.second, stored.unit, stored.better, {value}});
        const bool goes_on = i + 1 < values.size() && values[i + 1].setup == setup &&
                             history_.metrics[values[i + 1].metric].series.first == result.test;
        if (goes_on) continue;
        visit(result);
        result.metrics.clear();
      }
    }
  }

  // In full, with their samples and verdicts.
  void WriteBaselines(Store& store, const ResultVisitor& visit) const {
    if (baseline_commits_.empty()) return;
    HistoryQuery query = history_.source;
    for (const std::string_view name : baseline_commits_) {
      if (query.commit == HistoryQuery::Commit::kWith) {
        query.commits.emplace_back(name);
      } else {
        const double time = ParseTime(name).value_or(0);
        query.since = std::min(query.since.value_or(time), time);
      }
    }
    const std::string repository = policy_.repository.Of(candidate_.labels);
    std::map<std::string, Labels> code;
    std::optional<Labels> stored_labels;
    Labels labels;
    bool borrowed = false;
    store.Read(query, [&](Result result) {
      if (result.status != Status::kSuccess || !result.IsTest() || candidate_.Holds(result)) return;
      if (result.labels != stored_labels) {
        stored_labels = result.labels;
        borrowed = policy_.repository.Of(result.labels) != repository;
        // Runs of one commit are one baseline, whichever branch they were measured on.
        labels = candidate_.InOwnRepository(result.labels);
        const std::string key = std::string(PlaceOf(labels)).append(labels.Configuration().bytes());
        labels =
            code.try_emplace(key, labels.WithoutRun()).first->second.With(labels.OfRun().all());
      }
      result.test = candidate_.CurrentName(result.test, policy_);
      std::erase_if(result.metrics, [&](const Metric& metric) {
        return !baselines_.contains(
            {result.test, metric.name, PlaceOf(labels), labels.Configuration().bytes(), borrowed});
      });
      if (result.metrics.empty()) return;
      result.labels = labels;
      result.role = Role::kBaseline;
      result.envelope.attachments.clear();
      visit(result);
    });
  }

 private:
  struct EarlierEntry {
    double value;
    uint32_t setup;  // the baseline's
    uint32_t metric;
  };

  const Labels& ConfigurationOf(const CommitValue& value) const {
    return history_.setups[value.setup].configuration;
  }

  // An index into `setups`, which are oldest first. Most series ask about the same ones.
  size_t Nearest(std::span<const uint32_t> setups, const Labels& wanted) {
    if (setups.size() == 1) return 0;
    std::optional<ConfigurationIndex>& index = indexes_[{setups.begin(), setups.end()}];
    if (!index) {
      std::vector<Labels> known;
      known.reserve(setups.size());
      for (const uint32_t setup : setups) known.push_back(history_.setups[setup].configuration);
      index.emplace(known);
    }
    return index->Nearest(wanted);
  }

  // The values of each configuration, newest first, and one for each commit. The configurations are
  // in the order of their last measurements.
  std::vector<Values> ByConfiguration(const Timeline& timeline) const {
    std::vector<Values> parts;
    std::map<std::string_view, size_t> indices;
    for (auto entry = timeline.rbegin(); entry != timeline.rend(); ++entry) {
      const CommitValue* value = *entry;
      const auto [known, added] =
          indices.try_emplace(ConfigurationOf(*value).bytes(), parts.size());
      Values& part = added ? parts.emplace_back() : parts[known->second];
      if (added || part.back()->commit != value->commit) part.push_back(value);
    }
    std::ranges::reverse(parts);
    return parts;
  }

  // A broken benchmark's 0 or -1 is no baseline, and says nothing about the noise.
  void DropImpossibleValues(Timeline& timeline) const {
    if (std::ranges::all_of(timeline, [](const CommitValue* one) { return one->value > 0; }))
      return;
    std::vector<double> values(timeline.size());
    std::ranges::transform(timeline, values.begin(), &CommitValue::value);
    const double usual = Median(values);
    std::erase_if(timeline, [&](const CommitValue* one) {
      const StoredMetric& metric = history_.metrics[one->metric];
      return IsImpossible(one->value, usual, metric.unit, metric.better, metric.resolution);
    });
  }

  void SelectFor(const SeriesName& series, const ConfigurationSet& configurations) {
    const auto timeline = timelines_.find(series);
    if (timeline == timelines_.end()) return;
    if (!candidate_.LimitsFor(series, configurations.begin()->second, policy_).allow_zero) {
      DropImpossibleValues(timeline->second);
    }
    if (timeline->second.empty()) return;
    const std::vector<Values> parts = ByConfiguration(timeline->second);
    std::vector<uint32_t> setups(parts.size());
    std::ranges::transform(parts, setups.begin(),
                           [](const Values& part) { return part[0]->setup; });
    for (const auto& [bytes, wanted] : configurations) {
      // Back from the baseline, in its configuration and then in those that it replaced. One that
      // was measured beside it is another series.
      Values lineage = parts[Nearest(setups, wanted)];
      if (!KeepAsBaseline(*lineage[0])) continue;
      while (lineage.size() < kWindowCommits) {
        const auto ended = std::ranges::lower_bound(
            parts, lineage.back()->commit, {}, [](const Values& part) { return part[0]->commit; });
        if (ended == parts.begin()) break;
        const Values& replaced = parts[Nearest(std::span(setups).first(ended - parts.begin()),
                                               ConfigurationOf(*lineage.back()))];
        lineage.insert(lineage.end(), replaced.begin(), replaced.end());
      }
      SelectEarlier(std::move(lineage), candidate_.LimitsFor(series, wanted, policy_));
    }
  }

  // The lineage is newest first, and begins with the baseline.
  void SelectEarlier(Values lineage, const Limits& limits) {
    const CommitValue& baseline = *lineage[0];
    // It ends at a unit that does not convert.
    const auto other = [&](const CommitValue* value) { return value->metric != baseline.metric; };
    lineage.erase(std::ranges::find_if(lineage, other), lineage.end());
    lineage.resize(std::min(lineage.size(), kWindowCommits));
    std::ranges::reverse(lineage);
    std::vector<EarlierValue> values(lineage.size());
    for (size_t i = 0; i < lineage.size(); ++i) {
      values[i] = {lineage[i]->value, lineage[i]->accepted != 0,
                   i > 0 && ConfigurationOf(*lineage[i]) != ConfigurationOf(*lineage[i - 1])};
    }
    const auto add = [&](Role role, size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) {
        earlier_[{lineage[i]->commit, role}].push_back(
            {values[i].value, baseline.setup, baseline.metric});
      }
    };
    const HistoryWindow window = ChooseWindow(values, limits.fail / 100);
    add(Role::kReference, window.reference_begin, window.reference_end);
    add(Role::kHistory, window.history_begin, values.size() - 1);
  }

  // False if it is one already.
  bool KeepAsBaseline(const CommitValue& value) {
    const auto& [test, metric] = history_.metrics[value.metric].series;
    const std::string& commit = history_.commits[value.commit].name;
    baseline_commits_.insert(commit);
    return baselines_
        .emplace(test, metric, commit, ConfigurationOf(value).bytes(), value.borrowed != 0)
        .second;
  }

  // What a setup measured at the last commit that it ran on.
  struct LastUse {
    std::optional<uint32_t> commit;
    std::set<uint32_t> runs;
    bool has_candidates_tests = false;  // at any commit
    bool expected = false;              // The candidate should have those tests too.
  };

  std::vector<LastUse> LastUses() const {
    std::vector<LastUse> uses(history_.setups.size());
    for (const auto& [series, timeline] : timelines_) {
      const bool in_candidate = candidate_.tests.contains(series.first);
      for (auto entry = timeline.rbegin(); entry != timeline.rend(); ++entry) {
        const CommitValue* value = *entry;
        LastUse& use = uses[value->setup];
        use.has_candidates_tests = use.has_candidates_tests || in_candidate;
        if (value->commit < use.commit) continue;
        if (std::exchange(use.commit, value->commit) != value->commit) use.runs.clear();
        use.runs.insert(value->run_hash);
      }
    }
    return uses;
  }

  // Adds what the candidate's setups last measured and it lacks, for the gate to find missing.
  void SelectExpectedTests() {
    std::vector<LastUse> uses = LastUses();
    std::vector<uint32_t> used(uses.size());
    std::iota(used.begin(), used.end(), 0);
    std::erase_if(used, [&](uint32_t setup) { return !uses[setup].commit; });
    std::ranges::stable_sort(used, {}, [&](uint32_t setup) { return uses[setup].commit; });
    std::map<std::string_view, std::vector<uint32_t>> by_suite;
    for (const uint32_t setup : used) by_suite[history_.setups[setup].suite].push_back(setup);

    std::set<std::pair<std::optional<uint32_t>, uint32_t>> expected_runs;
    for (const auto& [suite, configurations] : candidate_.suites) {
      const std::vector<uint32_t>& setups = by_suite.contains(suite) ? by_suite[suite] : used;
      for (const auto& [bytes, wanted] : configurations) {
        LastUse& use = uses[setups[Nearest(setups, wanted)]];
        use.expected = true;
        for (const uint32_t run : use.runs) expected_runs.emplace(use.commit, run);
      }
    }
    // A test with labels of its own has a setup of its own, but shares its run with the others.
    for (LastUse& use : uses) {
      const auto shared = [&](uint32_t run) { return expected_runs.contains({use.commit, run}); };
      if (!use.has_candidates_tests && std::ranges::any_of(use.runs, shared)) use.expected = true;
    }

    for (const auto& [series, timeline] : timelines_) {
      std::set<uint32_t> seen;
      for (auto entry = timeline.rbegin(); entry != timeline.rend(); ++entry) {
        const CommitValue* value = *entry;
        if (!uses[value->setup].expected || !seen.insert(value->setup).second) continue;
        const uint32_t last = uses[value->setup].commit.value_or(0);
        const uint32_t newest =
            uses[by_suite[history_.setups[value->setup].suite].back()].commit.value_or(0);
        if (newest > last + kIdleCommits && timeline.back()->commit < newest) continue;
        const bool only_broken = history_.commits[last].broken_tests.contains(series.first) &&
                                 !candidate_.tests.contains(series.first);
        if (value->commit == last || only_broken) KeepAsBaseline(*value);
      }
    }
  }

  const Candidate& candidate_;
  const Policy& policy_;
  StoredHistory history_;
  std::map<SeriesName, Timeline> timelines_;
  std::map<std::vector<uint32_t>, std::optional<ConfigurationIndex>> indexes_;

  // What has been selected. A baseline is a test, metric, commit, configuration and `borrowed`.
  using Text = std::string_view;
  std::set<std::tuple<Text, Text, Text, Text, bool>> baselines_;
  std::set<Text> baseline_commits_;
  std::map<std::pair<uint32_t, Role>, std::deque<EarlierEntry>> earlier_;  // by commit
};

// A step that somebody marked as accepted counts like one that the policy accepted.
void ApplyMarks(const std::vector<Mark>& marks, const Candidate& candidate, const Policy& policy,
                StoredHistory& history) {
  const std::string project = policy.repository.Of(candidate.labels);
  std::map<std::string_view, std::set<SeriesName>> accepted;  // by commit
  for (const Mark& mark : marks) {
    if (candidate.labels.With(mark.machine.all()) != candidate.labels) continue;
    if (mark.project != project && !mark.project.empty() && !project.empty()) continue;
    const SeriesName series = {candidate.CurrentName(mark.test, policy), mark.metric};
    if (mark.state == TriageState::kAccepted) {
      accepted[mark.place].insert(series);
    } else {
      accepted[mark.place].erase(series);
    }
  }
  for (StoredCommit& commit : history.commits) {
    const auto series = accepted.find(commit.name);
    if (series == accepted.end()) continue;
    for (CommitValue& value : commit.values) {
      if (series->second.contains(history.metrics[value.metric].series)) value.accepted = 1;
    }
  }
}

}  // namespace

void StoredBaselines::AddCandidate(const Result& result) {
  if (!result.IsTest() || result.status == Status::kMissing) return;
  std::string key = policy_.repository.Of(result.labels);
  key.append(1, '\0').append(policy_.machine.Of(result.labels).bytes());
  key.append(1, '\0').append(result.labels.Filtered(label::IsOfCode).bytes());
  Candidate& candidate = candidates_[key];
  ForEachPart(result, [&](const Result& part) { candidate.Add(part); });
}

void StoredBaselines::Read(Store& store, Doubts& doubts, const ResultVisitor& visit) const {
  const std::vector<Mark> marks = store.Marks();
  for (const auto& [key, candidate] : candidates_) {
    StoredHistory history = FindEarlierCommits(store, candidate, policy_, against_, doubts);
    if (history.commits.empty()) continue;
    ApplyMarks(marks, candidate, policy_, history);
    BaselineSelection selection(candidate, policy_, std::move(history));
    selection.WriteEarlier(visit);
    selection.WriteBaselines(store, visit);
  }
}

}  // namespace perfstream
