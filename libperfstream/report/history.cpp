#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "history/changes.h"
#include "model/units.h"
#include "model/verdict_text.h"
#include "render/changes_table.h"
#include "render/escape.h"
#include "report/charts.h"
#include "report/sections.h"

namespace perfstream {
namespace {

using Changes = std::vector<const Change*>;

std::string PageOf(const Series& series) {
  return fmt::format("test-{}.html", Hex(StableHash(series.test)));
}

// Made from the series' identity, so that a link to it outlives the report.
std::string AnchorOf(const Series& series) {
  return "series-" + Hex(StableHash(series.metric + '\0' + series.unit + '\0' +
                                    std::string(series.labels.bytes())));
}

std::string LinkTo(const Series& series) {
  return html::Link(PageOf(series) + "#" + AnchorOf(series), series.test);
}

std::string MetricOf(const Series& series) {
  const bool usual = series.statistic.kind == Statistic::kMedian;
  return usual ? series.metric : series.metric + " " + series.statistic.Name();
}

std::string SizeOf(const Change& change) { return FormatChange(100 * change.step.change); }

std::string BadgeOf(const Change& change) {
  const std::string_view word = change.IsWorse() ? " worse" : change.IsBetter() ? " better" : "";
  return html::Badge(fmt::format("{}{}{}", SizeOf(change), word, change.step.suspect ? "?" : ""),
                     ToneOf(change));
}

std::string CommitOrTime(const Point& point) {
  const bool has_commit = !point.labels.Get(label::kCommit).empty();
  return has_commit
             ? html::Commit(point.labels) + html::Element("div", CommitTitle(point.labels), "faint")
             : XmlText(ShortPlace(point));
}

std::string Where(const Change& change) {
  const std::optional<int64_t> commits = change.Commits();
  if (commits == 1) return CommitOrTime(change.after());
  return fmt::format("{} → {}{}", CommitOrTime(change.before()), CommitOrTime(change.after()),
                     commits ? html::Element("div", Count(*commits, "commit"), "faint") : "");
}

std::string Remarks(const Change& change) {
  std::vector<std::string> remarks;
  if (change.step.IsDrift()) remarks.emplace_back("a gradual drift");
  if (change.step.provisional) {
    remarks.emplace_back(change.step.suspect ? "suspected, not yet confirmed" : "provisional");
  }
  if (!change.step.stands) remarks.emplace_back("since undone");
  const auto or_none = [](const std::string& value) { return value.empty() ? "none" : value; };
  for (const auto& [key, before, after] : change.label_changes) {
    remarks.push_back(fmt::format("{} went from {} to {}", key, or_none(before), or_none(after)));
  }
  return XmlText(Join(remarks, "; "));
}

// `named` says which series each step is of.
std::string StepTable(const Changes& changes, bool named) {
  if (changes.empty()) return "";
  std::vector<std::vector<std::string>> cells;
  for (const Change* change : changes) {
    const Series& series = *change->series;
    cells.push_back({Where(*change), named ? LinkTo(series) : "",
                     named ? XmlText(series.labels.ToString()) : "",
                     named ? XmlText(MetricOf(series)) : "",
                     XmlText(FormatQuantity(change->step.before, series.unit)),
                     XmlText(FormatQuantity(change->step.after, series.unit)), BadgeOf(*change),
                     Remarks(*change)});
  }
  return html::Table({{"at"},
                      {"test"},
                      {"labels"},
                      {"metric"},
                      {"before", true},
                      {"after", true},
                      {"change", true},
                      {"remarks"}},
                     cells);
}

std::string Graph(const Series& series, const Changes& changes) {
  const bool of_commits = !series.points.back().labels.Get(label::kCommit).empty();
  svg::LineChart chart{.description = fmt::format("{} of {} over {}, with {}", series.metric,
                                                  series.test, Count(series.points.size(), "point"),
                                                  Count(changes.size(), "step")),
                       .unit = series.unit,
                       .x_title = of_commits ? "commits, oldest first" : "runs, oldest first",
                       .lines = {svg::Line{}}};
  for (const Point& point : series.points) {
    const double x = chart.ticks.size();
    const std::string place = ShortPlace(point);
    const std::string title = place + ": " + FormatQuantity(point.value, series.unit);
    chart.lines[0].marks.push_back({x, point.value, point.runs, title});
    chart.ticks.push_back({x, of_commits ? place : place.substr(0, place.find('T'))});
  }
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    const Step& step = (*change)->step;
    const std::string size = SizeOf(**change) + (step.suspect ? "?" : "");
    chart.steps.push_back(
        {step.index - 0.5, step.IsDrift() ? "drift " + size : size, ToneOf(**change)});
  }
  return svg::Lines(chart);
}

std::string SeriesCard(const Series& series, const Changes& changes) {
  const std::string direction =
      series.better == Better::kNeither ? "" : fmt::format(", {} is better", Name(series.better));
  const std::string labels = series.labels.ToString();
  return html::Card(AnchorOf(series), labels.empty() ? series.metric : labels,
                    MetricOf(series) + direction,
                    Graph(series, changes) + StepTable(changes, false));
}

// The newest step that stands and is more than a suspicion, or null.
const Change* Standing(const Changes& changes) {
  const auto found = std::find_if(changes.begin(), changes.end(), [](const Change* change) {
    return change->step.stands && !change->step.suspect;
  });
  return found == changes.end() ? nullptr : *found;
}

std::vector<std::string> SeriesCells(const Series& series, const Change* standing) {
  const std::vector<double> values = ValuesOf(series);
  return {LinkTo(series),
          XmlText(series.labels.ToString()),
          XmlText(MetricOf(series)),
          svg::Sparkline(values, standing ? ToneOf(*standing) : Tone::kPlain),
          XmlText(FormatQuantity(values.back(), series.unit)),
          standing ? BadgeOf(*standing) : "",
          std::to_string(values.size())};
}

}  // namespace

HistorySection HistorySectionOf(const std::vector<Series>& series) {
  const std::vector<ChangeGroup> groups = FindChangeGroups(series);
  Changes all;
  std::vector<Changes> of_series(series.size());  // newest first
  for (const ChangeGroup& group : groups) {
    for (const Change& change : group) {
      all.push_back(&change);
      of_series[change.series - series.data()].push_back(&change);
    }
  }

  std::map<std::string, std::pair<std::string, std::string>> pages;  // test: file and cards
  std::vector<std::vector<std::string>> cells;
  size_t worse = 0;
  size_t better = 0;
  for (size_t i = 0; i < series.size(); ++i) {
    std::sort(of_series[i].begin(), of_series[i].end(),
              [](const Change* a, const Change* b) { return a->step.index > b->step.index; });
    const Change* standing = Standing(of_series[i]);
    worse += standing != nullptr && standing->IsWorse();
    better += standing != nullptr && standing->IsBetter();
    cells.push_back(SeriesCells(series[i], standing));
    auto& [file, cards] = pages[series[i].test];
    file = PageOf(series[i]);
    cards += SeriesCard(series[i], of_series[i]);
  }

  const auto suspects =
      std::ranges::count_if(all, [](const Change* change) { return change->step.suspect; });
  HistorySection section;
  section.banner = html::Banner(
      fmt::format("{} series: {} worse and {} better since their last step{}", series.size(), worse,
                  better,
                  suspects > 0 ? fmt::format("; {} suspected", Count(suspects, "more step")) : ""),
      worse > 0 ? Tone::kWarning : Tone::kPlain);
  if (!all.empty())
    section.html = html::Element("h2", "Steps, newest first") + StepTable(all, true);
  section.html += html::Element("h2", "Series") + html::Table({{"test"},
                                                               {"labels"},
                                                               {"metric"},
                                                               {"history"},
                                                               {"latest", true},
                                                               {"last step", true},
                                                               {"points", true}},
                                                              cells);
  const std::string back = "<p>" + html::Link("index.html", "All series") + "</p>\n";
  for (const auto& [test, page] : pages) {
    section.pages.push_back({page.first, html::Page(test, back + html::Cards(page.second))});
  }
  return section;
}

}  // namespace perfstream
