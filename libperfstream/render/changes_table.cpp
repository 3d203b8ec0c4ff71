#include "render/changes_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/units.h"
#include "model/verdict_text.h"
#include "render/layouts.h"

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
  if (commits <= 1 && !change.step.IsDrift()) return ShortPlace(change.after());
  return fmt::format("{}..{} ({})", ShortPlace(change.before()), ShortPlace(change.after()),
                     change.Commits().value_or(change.step.length));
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
                        {"changed labels"},
                        {"date", false, 3},
                        {"subject", false, 4}}};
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
      const Labels labels = range == last_range ? Labels() : change.after().labels;
      for (const std::string_view text :
           {labels.Get(label::kCommitTime).substr(0, 10), labels.Get(label::kCommitSubject)}) {
        grid.rows.back().push_back({Abbreviate(text, kSubjectColumns), Cell::kText, Tone::kFaint});
      }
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
  // It comes last so that the labels stay in the columns that they had before it was added.
  if (!keys.contains("better")) grid.columns.push_back({"better"});
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const Change& change : groups[group]) {
      std::vector<Cell>& row = grid.rows.emplace_back(RowForPrograms(change, group + 1));
      for (const std::string& key : keys) row.push_back(TextOrNull(change.series->labels.Get(key)));
      if (!keys.contains("better")) row.push_back({std::string(Name(change.series->better))});
    }
  }
  return grid;
}

Groups WithoutSuspects(Groups groups) {
  for (ChangeGroup& group : groups)
    std::erase_if(group, [](const Change& change) { return change.step.suspect; });
  std::erase_if(groups, [](const ChangeGroup& group) { return group.empty(); });
  return groups;
}

std::string SummaryLine(const Groups& groups, std::span<const Series> series) {
  size_t steps = 0;
  size_t drifts = 0;
  size_t suspects = 0;
  size_t standing = 0;
  for (const ChangeGroup& group : groups) {
    for (const Change& change : group) {
      const Step& step = change.step;
      ++(step.suspect ? suspects : step.IsDrift() ? drifts : steps);
      standing += change.IsWorse() && step.stands && !step.suspect;
    }
  }
  std::vector<std::string> found;
  if (steps > 0) found.push_back(Count(steps, "step"));
  if (drifts > 0) found.push_back(Count(drifts, "drift"));
  std::string line =
      found.empty() ? fmt::format("No steps in {} series.", series.size())
                    : fmt::format("{} at {} in {} series; {} still standing.", Join(found, " and "),
                                  Count(WithoutSuspects(groups).size(), "place"), series.size(),
                                  Count(standing, "regression"));
  if (suspects > 0)
    line += fmt::format(" {} that more commits will settle.", Count(suspects, "suspect"));
  const auto short_series = std::ranges::count_if(
      series, [](const Series& one) { return one.points.size() < kFewestValuesForSteps; });
  if (short_series > 0) {
    line += fmt::format(" {} had fewer than {} commits, too few to tell.", short_series,
                        kFewestValuesForSteps);
  }
  return line + "\n";
}

}  // namespace

std::string ShortPlace(const Point& point) {
  const std::string_view tag = point.labels.Get(label::kCommitTag);
  return std::string(tag.empty() ? ShortCommit(PlaceOf(point)) : tag);
}

std::string RenderChanges(std::span<const Series> series, Format format, bool suspects,
                          const Screen& screen) {
  const Groups groups = FindChangeGroups(series);
  if (format == Format::kCsv || format == Format::kJson) {
    return RenderGrid(GridForPrograms(suspects ? groups : WithoutSuspects(groups), series), format);
  }
  const std::string table =
      groups.empty() ? "" : RenderGrid(GridForPeople(groups), format, screen) + "\n";
  return table + SummaryLine(groups, series);
}

std::string FindingOf(const Change& change) {
  if (change.step.IsDrift()) return "drift";
  if (change.IsWorse()) return "regressed";
  return change.IsBetter() ? "improved" : "changed";
}

std::string StateOf(const Change& change) {
  if (change.step.suspect) return "suspect";
  if (change.step.provisional) return "provisional";
  return change.step.stands ? "stands" : "undone";
}

Tone ToneOf(const Change& change) {
  if (!change.step.stands) return Tone::kFaint;
  if (change.IsWorse()) return change.step.provisional ? Tone::kWarning : Tone::kBad;
  return change.IsBetter() && !change.step.suspect ? Tone::kGood : Tone::kPlain;
}

}  // namespace perfstream
