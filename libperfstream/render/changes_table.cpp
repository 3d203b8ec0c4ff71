#include "render/changes_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/number.h"
#include "base/text.h"
#include "model/units.h"
#include "model/verdict_text.h"

namespace perfstream {
namespace {

using Groups = std::vector<ChangeGroup>;

std::string LabelChanges(const Change& change) {
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  std::vector<std::string> words;
  words.reserve(change.label_changes.size());
  for (const auto& [key, before, after] : change.label_changes) {
    words.push_back(fmt::format("{} {} -> {}", key, shown(before), shown(after)));
  }
  return Join(words, "; ");
}

// In git's notation, where more than one commit may be to blame.
std::string Range(const Change& change) {
  const int64_t commits = change.Commits().value_or(1);
  if (commits <= 1) return ShortPlace(change.after());
  return fmt::format("{}..{} ({})", ShortPlace(change.before()), ShortPlace(change.after()),
                     commits);
}

Grid GridForPeople(const Groups& groups) {
  Grid grid{.columns = {{"commit"},
                        {"test"},
                        {"metric"},
                        {"labels"},
                        {"before", true, 2},
                        {"after", true, 2},
                        {"change", true},
                        {"finding", false, 1},
                        {"state"},
                        {"suspects"}}};
  for (const ChangeGroup& group : groups) {
    std::string last_range;
    for (const Change& change : group) {
      const Series& series = *change.series;
      const std::string range = Range(change);
      grid.rows.push_back({{.text = range == last_range ? "" : range, .tone = Tone::kStrong},
                           {series.test},
                           {series.metric},
                           {series.labels.ToString()},
                           {FormatQuantity(change.step.before, series.unit)},
                           {FormatQuantity(change.step.after, series.unit)},
                           {.text = FormatChange(100 * change.step.change), .tone = ToneOf(change)},
                           {.text = FindingOf(change), .tone = ToneOf(change)},
                           {StateOf(change)},
                           {LabelChanges(change)}});
      last_range = range;
    }
  }
  DropEmptyColumns(grid);
  return grid;
}

Cell TextOrNull(std::string_view text) {
  return {std::string(text), text.empty() ? Cell::kNull : Cell::kText};
}

std::vector<Cell> RowForPrograms(const Change& change, size_t group) {
  const std::optional<int64_t> commits = change.Commits();
  return {{change.series->test},
          {change.series->metric},
          TextOrNull(change.after().labels.Get(label::kCommit)),
          NumberCell(100 * change.step.change),
          NumberCell(change.step.before),
          NumberCell(change.step.after),
          {change.series->unit},
          {FindingOf(change)},
          {StateOf(change)},
          TextOrNull(change.before().labels.Get(label::kCommit)),
          commits ? Cell{std::to_string(*commits), Cell::kNumber} : TextOrNull(""),
          TextOrNull(change.after().labels.Get(label::kTime)),
          {std::to_string(group), Cell::kNumber},
          TextOrNull(LabelChanges(change))};
}

Grid GridForPrograms(const Groups& groups, std::span<const Series> series) {
  Grid grid;
  for (const char* title :
       {"test", "metric", "commit", "change", "before", "after", "unit", "finding", "state",
        "previous", "commits", "time", "group", "suspects"}) {
    grid.columns.push_back({title});
  }
  std::set<std::string> keys;
  for (const Series& one : series) {
    for (const Label& label : one.labels.all()) keys.insert(label.key);
  }
  for (const std::string& key : keys) {
    const bool taken = std::ranges::count(grid.columns, key, &Column::title) > 0;
    grid.columns.push_back({taken ? "label." + key : key});
  }
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const Change& change : groups[group]) {
      std::vector<Cell>& row = grid.rows.emplace_back(RowForPrograms(change, group + 1));
      for (const std::string& key : keys) row.push_back(TextOrNull(change.series->labels.Get(key)));
    }
  }
  return grid;
}

std::string SummaryLine(const Groups& groups, std::span<const Series> series) {
  size_t steps = 0;
  size_t standing = 0;
  for (const ChangeGroup& group : groups) {
    steps += group.size();
    for (const Change& change : group) standing += change.IsWorse() && change.step.stands;
  }
  std::string line = steps == 0 ? fmt::format("No steps in {} series.", series.size())
                                : fmt::format("{} at {} in {} series; {} still standing.",
                                              Count(steps, "step"), Count(groups.size(), "place"),
                                              series.size(), Count(standing, "regression"));
  const auto short_series = std::ranges::count_if(
      series, [](const Series& one) { return one.points.size() < kFewestValuesForSteps; });
  if (short_series > 0) {
    line += fmt::format(" {} had fewer than {} commits, too few to tell.", short_series,
                        kFewestValuesForSteps);
  }
  return line + "\n";
}

}  // namespace

std::string ShortPlace(const Point& point) { return std::string(ShortCommit(PlaceOf(point))); }

std::string RenderChanges(std::span<const Series> series, Format format, const Screen& screen) {
  const Groups groups = FindChangeGroups(series);
  if (format == Format::kCsv || format == Format::kJson) {
    return RenderGrid(GridForPrograms(groups, series), format);
  }
  const std::string table =
      groups.empty() ? "" : RenderGrid(GridForPeople(groups), format, screen) + "\n";
  return table + SummaryLine(groups, series);
}

std::string FindingOf(const Change& change) {
  if (change.IsWorse()) return "regressed";
  return change.IsBetter() ? "improved" : "changed";
}

std::string StateOf(const Change& change) {
  if (change.step.provisional) return "provisional";
  return change.step.stands ? "stands" : "undone";
}

Tone ToneOf(const Change& change) {
  if (!change.step.stands) return Tone::kFaint;
  if (change.IsWorse()) return change.step.provisional ? Tone::kWarning : Tone::kBad;
  return change.IsBetter() ? Tone::kGood : Tone::kPlain;
}

}  // namespace perfstream
