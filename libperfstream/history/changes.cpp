#include "history/changes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/clock.h"
#include "base/number.h"

namespace perfstream {
namespace {

constexpr size_t kMostDoubtfulPoints = 3;
constexpr size_t kPointsPerTellingSwitch = 8;

std::optional<int64_t> Depth(const Point& point) {
  return ParseInteger(point.labels.Get(label::kCommitDepth));
}

std::vector<Suspect> Differences(const Point& first, const Point& second) {
  std::vector<Suspect> differences;
  for (const std::string& key : DifferingKeys(first.labels, second.labels)) {
    differences.push_back(
        {key, std::string(first.labels.Get(key)), std::string(second.labels.Get(key))});
  }
  return differences;
}

// How often each label changes. One that always does, like a throw-away runner's name, tells
// nothing.
std::map<std::string, size_t> CountSwitches(std::span<const Point> points) {
  std::map<std::string, size_t> switches;
  for (size_t i = 1; i < points.size(); ++i) {
    for (const Suspect& difference : Differences(points[i - 1], points[i])) {
      ++switches[difference.key];
    }
  }
  return switches;
}

// The nearest points that are plainly at the old level and the new. Noise may have put the step at
// the wrong one of those between.
std::pair<size_t, size_t> Surroundings(std::span<const Point> points, const Step& step) {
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
  return {first, last};
}

// Whether `change` may have happened at `point`, which is no later than the end of its range.
bool RangeHolds(const Change& change, const Point& point) {
  const Labels& labels = change.after().labels;
  return change.Commits() && Depth(point) > Depth(change.before()) &&
         Depth(point) <= Depth(change.after()) &&
         labels.Get(label::kBranch) == point.labels.Get(label::kBranch) &&
         labels.Get(label::kRepository) == point.labels.Get(label::kRepository);
}

// By the best clock that all of them have.
void SortOldestFirst(std::vector<Change>& changes) {
  using Clock = std::optional<double> (*)(const Change&);
  const std::initializer_list<Clock> clocks = {
      [](const Change& c) { return ParseNumber(c.after().labels.Get(label::kCommitDepth)); },
      [](const Change& c) { return ParseTime(c.after().labels.Get(label::kCommitTime)); },
      [](const Change& c) { return ParseTime(c.after().labels.Get(label::kTime)); },
      [](const Change& c) { return std::optional(static_cast<double>(c.step.index)); }};
  const Clock clock = *std::ranges::find_if(clocks, [&](Clock one) {
    return std::ranges::all_of(
        changes, [&](const Change& c) { return std::isfinite(one(c).value_or(NAN)); });
  });
  std::ranges::stable_sort(changes, {}, clock);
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

bool Change::IsBetter() const { return series->better != Better::kNeither && !IsWorse(); }

std::vector<Change> FindChanges(const Series& series) {
  const std::vector<Point>& points = series.points;
  const std::vector<Step> steps = FindSteps(ValuesOf(series));
  if (steps.empty()) return {};

  std::map<std::string, size_t> switches = CountSwitches(points);
  const size_t most_switches = std::max(steps.size() + 1, points.size() / kPointsPerTellingSwitch);
  std::vector<Change> changes;
  for (const Step& step : steps) {
    const auto [first, last] = Surroundings(points, step);
    std::vector<Suspect> suspects = Differences(points[first], points[last]);
    std::erase_if(suspects, [&](const Suspect& one) { return switches[one.key] > most_switches; });
    changes.push_back({&series, step, std::move(suspects)});
  }
  return changes;
}

std::vector<ChangeGroup> FindChangeGroups(std::span<const Series> series) {
  std::vector<Change> changes;
  for (const Series& one : series) {
    for (Change& change : FindChanges(one)) changes.push_back(std::move(change));
  }
  SortOldestFirst(changes);

  std::vector<ChangeGroup> groups;
  std::map<std::string, size_t> group_at;
  for (Change& change : changes) {
    // A machine that skips commits sees the same step later than the others.
    const bool joins = !groups.empty() && RangeHolds(change, groups.back().front().after());
    const size_t group =
        joins ? groups.size() - 1
              : group_at.try_emplace(PlaceOf(change.after()), groups.size()).first->second;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(std::move(change));
  }
  for (ChangeGroup& group : groups) {
    std::ranges::stable_sort(group, {},
                             [](const Change& one) { return -std::abs(one.step.change); });
  }
  std::ranges::reverse(groups);
  return groups;
}

std::vector<double> ValuesOf(const Series& series) {
  std::vector<double> values;
  values.reserve(series.points.size());
  for (const Point& point : series.points) values.push_back(point.value);
  return values;
}

std::string PlaceOf(const Point& point) { return std::string(PlaceOf(point.labels)); }

}  // namespace perfstream
