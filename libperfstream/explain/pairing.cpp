#include "explain/pairing.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "baseline/stream/stream_baseline.h"
#include "model/parts.h"
#include "model/selection.h"
#include "model/verdict_text.h"

namespace perfstream {
namespace {

bool IsJudged(const Result& result) {
  return std::ranges::any_of(result.metrics,
                             [](auto& metric) { return metric.verdict != nullptr; });
}

}  // namespace

Labels BaselineLabelsOf(const Result& test) {
  for (const Metric& metric : test.metrics) {
    if (metric.verdict && metric.verdict->change) return metric.verdict->baseline_labels;
  }
  return {};
}

std::vector<ToExplain> TestsToExplain(std::vector<Result>& run, bool all, Doubts& doubts) {
  const auto is_measured = [](const Result& result) {
    return result.IsTest() && result.role == Role::kCandidate && result.status == Status::kSuccess;
  };
  std::multimap<std::string_view, const Result*> profiled;
  for (const Result& result : run) {
    if (is_measured(result) && !ProfilesOf(result).empty()) profiled.emplace(result.test, &result);
  }
  std::vector<ToExplain> tests;
  size_t without = 0;
  for (Result& result : run) {
    if (!is_measured(result) || (!all && IsJudged(result) && !LooksSlower(result))) continue;
    const Result* source = nullptr;
    for (const std::string* id : {&result.origin, &result.test}) {
      for (auto [entry, end] = profiled.equal_range(*id); entry != end; ++entry) {
        // An adapter adds labels to those of its command.
        const Labels own = entry->second->labels.WithoutRun();
        if (result.labels.With(own.all()) != result.labels) continue;
        if (source != &result) source = entry->second;
      }
    }
    // Without verdicts, every test of a command would get the command's explanation again.
    if (source == &result || (source && IsJudged(result))) tests.push_back({&result, source});
    without += !source && LooksSlower(result) ? 1 : 0;
  }
  if (without > 0) {
    doubts.Note(Count(without, "slower test") +
                " had no profile; 'perfstream-run --profile' takes them");
  } else if (profiled.empty() && std::ranges::none_of(run, IsJudged)) {
    doubts.Note("no test has a profile; 'perfstream-run --profile' takes them");
  }
  return tests;
}

void AddExplanations(const std::vector<ToExplain>& tests, const std::vector<Result>& baselines,
                     const Policy& policy, Explainer& explainer, Doubts& doubts) {
  StreamBaseline source(policy);
  for (const Result& result : baselines) {
    if (!ProfilesOf(result).empty()) source.Add(result);
  }
  source.Finish();
  for (const auto [test, profiled] : tests) {
    const Result* baseline = nullptr;
    for (const Metric& metric : profiled->metrics) {
      if (!baseline) baseline = source.For(profiled->test, metric.name, profiled->labels).result;
    }
    if (!baseline) {
      doubts.Note(fmt::format("{} has no baseline with a profile to be compared with",
                              Quote(profiled->test)));
      continue;
    }
    Explanation explanation = explainer.Explain(*baseline, *profiled, LooksSlower(*test));
    if (test != profiled) {
      explanation.notes.push_back(
          fmt::format("the profile is of all that {} runs", Quote(profiled->test)));
    }
    const Labels judged_by = BaselineLabelsOf(*test);
    const std::string_view commit = baseline->labels.Get(label::kCommit);
    if (!judged_by.empty() && !commit.empty() && judged_by.Get(label::kCommit) != commit) {
      explanation.notes.push_back(
          fmt::format("the baseline's profile is from {}, so the commits since then count too",
                      ShortCommit(commit)));
    }
    test->explanation = std::make_shared<const Explanation>(std::move(explanation));
  }
}

}  // namespace perfstream
