#include "model/selection.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace perfstream {

bool LabelsMatch(const std::vector<Label>& wanted, const Labels& labels) {
  return std::all_of(wanted.begin(), wanted.end(), [&](const Label& one) {
    const std::string_view value = labels.Get(one.key);
    return std::any_of(wanted.begin(), wanted.end(), [&](const Label& other) {
      return other.key == one.key &&
             (value.empty() ? other.value.empty() : GlobMatches(other.value, value));
    });
  });
}

Selector::Globs::Globs(const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    if (glob.find_first_of("*?\\") == glob.npos) {
      names.insert(glob);
    } else {
      patterns.push_back(glob);
    }
  }
}

bool Selector::Globs::Name(const Result& result) const {
  const auto matches = [&](const std::string& id) {
    return names.contains(id) || AnyGlobMatches(patterns, id);
  };
  return !empty() && (matches(result.test) || (!result.origin.empty() && matches(result.origin)) ||
                      (!result.former_test.empty() && matches(result.former_test)));
}

Selector::Selector(const Selection& selection)
    : tests_(selection.tests),
      excluded_tests_(selection.excluded_tests),
      metrics_(selection.metrics),
      labels_(selection.labels) {}

bool Selector::Selects(const Result& result) const {
  return (tests_.empty() || tests_.Name(result)) && !excluded_tests_.Name(result) &&
         LabelsMatch(labels_, result.labels);
}

bool Selector::SelectsMetric(std::string_view metric) const {
  return metrics_.empty() || AnyGlobMatches(metrics_, metric);
}

VerdictSelector::VerdictSelector(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    Verdict verdict;
    verdict.SetFinding(word);
    if (const std::optional<Grade> grade = ParseGrade(word)) {
      grades_.push_back(*grade);
    } else if (verdict.finding != Finding::kUnknown) {
      findings_.push_back(verdict.finding);
    } else {
      throw Error(
          "a verdict is pass, warn, fail or a finding such as unsure, not {}; see "
          "perfstream-check(1)",
          Quote(word));
    }
  }
}

bool VerdictSelector::Selects(const Result& result) const {
  if (grades_.empty() && findings_.empty()) return true;
  bool judged = result.MeasurementFailed();
  for (const Metric& metric : result.metrics) {
    if (metric.verdict && std::ranges::count(findings_, metric.verdict->finding) > 0) return true;
    judged = judged || metric.verdict;
  }
  return judged && std::ranges::count(grades_, result.WorstGrade()) > 0;
}

bool LooksSlower(const Result& result) {
  return std::ranges::any_of(result.metrics, [](const Metric& metric) {
    const Finding finding = metric.verdict ? metric.verdict->finding : Finding::kUnknown;
    return finding == Finding::kRegressed || finding == Finding::kUnsure ||
           finding == Finding::kOverBudget;
  });
}

}  // namespace perfstream
