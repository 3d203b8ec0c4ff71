#include "model/selection.h"

#include <algorithm>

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

bool Selects(const Selection& selection, const Result& result) {
  const auto named_by = [&](const std::vector<std::string>& globs) {
    return AnyGlobMatches(globs, result.test) ||
           (!result.origin.empty() && AnyGlobMatches(globs, result.origin));
  };
  return (selection.tests.empty() || named_by(selection.tests)) &&
         !named_by(selection.excluded_tests) && LabelsMatch(selection.labels, result.labels);
}

bool SelectsMetric(const Selection& selection, std::string_view metric) {
  return selection.metrics.empty() || AnyGlobMatches(selection.metrics, metric);
}

}  // namespace perfstream
