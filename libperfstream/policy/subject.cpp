#include "policy/subject.h"

#include <algorithm>
#include <climits>

#include "base/text.h"
#include "model/selection.h"

namespace perfstream {
namespace {

constexpr int kWhole = INT_MAX;

// The literal text that a glob demands, and where.
std::pair<int, std::string> AnchorOf(std::string_view glob) {
  std::vector<std::string> pieces(1);
  for (size_t i = 0; i < glob.size(); ++i) {
    if (glob[i] == '*' || glob[i] == '?') {
      pieces.emplace_back();
    } else {
      pieces.back() += glob[glob[i] == '\\' && i + 1 < glob.size() ? ++i : i];
    }
  }
  const auto front = static_cast<int>(pieces.front().size());
  const auto back = static_cast<int>(pieces.back().size());
  if (pieces.size() == 1) return {kWhole, pieces.front()};
  return front >= back ? std::pair(front, pieces.front()) : std::pair(-back, pieces.back());
}

std::string_view Anchored(std::string_view text, int anchor) {
  if (anchor >= 0) return text.substr(0, anchor);
  return text.substr(text.size() - std::min<size_t>(text.size(), -anchor));
}

}  // namespace

bool Subject::Matches(const MetricId& id) const {
  return (tests.empty() || AnyGlobMatches(tests, id.test) ||
          (!id.former_test.empty() && AnyGlobMatches(tests, id.former_test))) &&
         (metrics.empty() || AnyGlobMatches(metrics, id.metric)) && LabelsMatch(labels, id.labels);
}

void SubjectIndex::Add(const Subject& subject, size_t number) {
  const auto sole = std::ranges::find_if(subject.labels, [&](const Label& label) {
    return std::ranges::count(subject.labels, label.key, &Label::key) == 1;
  });
  const Label label = sole == subject.labels.end() ? Label{"", "*"} : *sole;
  const auto [metric_at, metric] = AnchorOf(subject.metrics.size() == 1 ? subject.metrics[0] : "*");
  const auto [value_at, value] = AnchorOf(label.value);
  for (const std::string& glob :
       subject.tests.empty() ? std::vector{std::string("*")} : subject.tests) {
    const auto [test_at, test] = AnchorOf(glob);
    by_shape_[{{test_at, metric_at, value_at}, label.key}].emplace(test + metric + value, number);
  }
}

std::vector<size_t> SubjectIndex::Candidates(const MetricId& id) const {
  std::vector<size_t> numbers;
  for (const auto& [shape, subjects] : by_shape_) {
    const auto& [at, key] = shape;
    for (const std::string_view test : {id.test, id.former_test}) {
      const auto [first, last] =
          subjects.equal_range(std::string(Anchored(test, at[0]))
                                   .append(Anchored(id.metric, at[1]))
                                   .append(Anchored(id.labels.Get(key), at[2])));
      for (auto subject = first; subject != last; ++subject) numbers.push_back(subject->second);
      if (id.former_test.empty()) break;
    }
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

}  // namespace perfstream
