#include "history/window.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/summary.h"
#include "stats/steps.h"

namespace perfstream {
namespace {

constexpr size_t kHistoryValues = 60;
constexpr size_t kReferenceValues = 5;
constexpr size_t kLeastReferenceDistance = 8;
constexpr size_t kLastingValues = 3;

bool Differ(double before, double after, double limit) {
  return std::abs(after - before) > limit * std::abs(before);
}

// Between the few values on either side of `index`.
bool Jumps(std::span<const double> values, size_t index, double limit) {
  const std::span<const double> before = values.first(index).last(std::min(index, kLastingValues));
  const std::span<const double> after =
      values.subspan(index).first(std::min(values.size() - index, kLastingValues));
  return Differ(Median(before), Median(after), limit) &&
         Differ(values[index - 1], values[index], limit);
}

}  // namespace

HistoryWindow ChooseWindow(std::span<const EarlierValue> earlier, double limit) {
  std::vector<double> values;
  values.reserve(earlier.size());
  for (const EarlierValue& each : earlier) values.push_back(each.value);
  const size_t baseline = values.size() - 1;

  // Nothing from before `start` is used at all.
  size_t start = 0;
  for (size_t i = 1; i < values.size(); ++i) {
    if (earlier[i].accepted || (earlier[i].reconfigured && Jumps(values, i, limit))) start = i;
  }
  HistoryWindow window{.history_begin =
                           std::max(start, baseline - std::min(baseline, kHistoryValues))};
  if (baseline < start + kReferenceValues + kLeastReferenceDistance) return window;

  // Finding steps is the costly part, and a quiet series has none that matter here.
  const auto differ = [&](double before, double after) { return Differ(before, after, limit); };
  const bool quiet = std::ranges::adjacent_find(values, differ) == values.end();
  for (const Step& step : quiet ? std::vector<Step>() : FindSteps(values)) {
    // A step that the gate would have stopped was merged on purpose, and is no creep. A slope is
    // found as steps too, but no one commit makes much of them.
    const double sudden = std::abs(values[step.index] - values[step.index - 1]);
    if (Jumps(values, step.index, limit) && sudden > std::abs(step.after - step.before) / 2) {
      start = std::max(start, step.index);
    }
  }

  // Creep is judged by the latest few commits, so one of those must not have jumped.
  for (size_t i = std::max(start + 1, values.size() - std::min(values.size(), kLastingValues - 1));
       i < values.size(); ++i) {
    if (Jumps(values, i, limit)) return window;
  }
  if (baseline >= start + kReferenceValues + kLeastReferenceDistance) {
    window.reference_begin = start;
    window.reference_end = start + kReferenceValues;
  }
  return window;
}

}  // namespace perfstream
