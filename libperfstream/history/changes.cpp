#include "history/changes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "base/number.h"
#include "model/order.h"

namespace perfstream {
namespace {

constexpr size_t kMostDoubtfulPoints = 3;
constexpr size_t kPointsPerTellingSwitch = 8;

std::optional<int64_t> Depth(const Point& point) {
  return ParseInteger(point.labels.Get(label::kCommitDepth));
}

// The labels of the nearest points that are plainly at the old level and the new. Noise may have
// put the step at the wrong one of those between.
std::pair<Labels, Labels> Surroundings(std::span<const Point> points, const Step& step) {
  const double margin = (step.after - step.before) / 4;
  size_t first = step.index - 1;
  size_t last = step.index;
  while (first > 0 && step.index - first <= kMostDoubtfulPoints &&
         (points[first].value - step.before) / margin > 1) {
    --first;
  }
  while (last + 1 < points.size() && last - step.index < kMostDoubtfulPoints &&
         (step.after - points[last].value) / margin > 1) {
    ++last;
  }
  return {points[first].labels, points[last].labels};
}

// Whether `change` may have happened with `other`, which is no later than the end of its range.
bool RangeHolds(const Change& change, const Change& other) {
  const Point& point = other.after();
  return change.Commits() && Depth(point) > Depth(change.before()) &&
         Depth(point) <= Depth(change.after()) && change.series->project == other.series->project &&
         change.after().labels.Get(label::kBranch) == point.labels.Get(label::kBranch);
}

// Oldest first.
void AppendChanges(const Series& series, std::vector<Change>& changes) {
  const std::vector<Point>& points = series.points;
  const std::vector<Step> steps = FindSteps(ValuesOf(series));
  if (steps.empty()) return;
  // A label that always changes, like a throw-away runner's name, tells nothing.
  std::map<std::string, size_t> switches;
  for (size_t i = 1; i < points.size(); ++i) {
    for (const auto& key : DifferingKeys(points[i - 1].labels, points[i].labels)) ++switches[key];
  }
  const size_t most_switches = std::max(steps.size() + 1, points.size() / kPointsPerTellingSwitch);
  for (const Step& step : steps) {
    const auto [first, last] = Surroundings(points, step);
    Change& change = changes.emplace_back(Change{&series, step});
    for (const std::string& key : DifferingKeys(first, last)) {
      // Within a series, only the spelling of the repository can change.
      if (switches[key] > most_switches || key == label::kRepository) continue;
      change.label_changes.push_back(
          {key, std::string(first.Get(key)), std::string(last.Get(key))});
    }
  }
}

}  // namespace

std::optional<int64_t> Change::Commits() const {
  const std::optional<int64_t> first = Depth(before());
  const std::optional<int64_t> last = Depth(after());
  if (!first || !last || *first < 0 || *last < *first) return std::nullopt;
  return *last - *first;
}

bool Change::IsWorse() const {
  return series->better == (step.change > 0 ? Better::kLower : Better::kHigher);
}

std::vector<ChangeGroup> FindChangeGroups(std::span<const Series> series) {
  std::vector<Change> changes;
  for (const Series& one : series) AppendChanges(one, changes);
  std::ranges::stable_sort(changes, {}, [](const Change& one) { return one.step.index; });
  std::vector<Position> positions(changes.size());
  for (size_t i = 0; i < changes.size(); ++i) positions[i] = PositionOf(changes[i].after().labels);

  std::vector<ChangeGroup> groups;
  std::map<std::string, size_t> group_at;
  for (const size_t i : OldestFirst(positions)) {
    // A machine that skips commits sees the same step later than the others.
    const bool joins = !groups.empty() && RangeHolds(changes[i], groups.back().front());
    const std::string place = changes[i].series->project + '\0' + PlaceOf(changes[i].after());
    const size_t group =
        joins ? groups.size() - 1 : group_at.try_emplace(place, groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(std::move(changes[i]));
  }
  const auto size_of = [](const Change& change) { return std::abs(change.step.change); };
  for (ChangeGroup& group : groups) std::ranges::stable_sort(group, std::greater(), size_of);
  std::ranges::reverse(groups);
  return groups;
}

std::vector<double> ValuesOf(const Series& series) {
  std::vector<double> values(series.points.size());
  std::ranges::transform(series.points, values.begin(), &Point::value);
  return values;
}

std::string PlaceOf(const Point& point) { return std::string(PlaceOf(point.labels)); }

}  // namespace perfstream
