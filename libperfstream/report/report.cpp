#include "report/report.h"

#include <algorithm>

#include "base/clock.h"
#include "base/files.h"
#include "report/sections.h"
#include "report/wording.h"

namespace perfstream {
namespace {

// The repeated runs of one job differ in time too, but not by as much as daily ones.
bool IsOverTime(const Series& series) {
  constexpr double kMinSeconds = 20 * 3600;
  if (series.points.size() < 3) return false;
  const Labels& first = series.points.front().labels;
  const Labels& last = series.points.back().labels;
  if (first.Get(label::kCommit) != last.Get(label::kCommit)) return true;
  const std::optional<double> start = ParseTime(first.Get(label::kTime));
  const std::optional<double> end = ParseTime(last.Get(label::kTime));
  return start && end && *end - *start >= kMinSeconds;
}

// Revisions that one run measured side by side have commits too.
bool ComparesVersions(const Row& row) {
  const auto is_of_version = [](const Labels& labels) {
    return !labels.Get(label::kVersion).empty();
  };
  return row.result->role == Role::kBaseline && is_of_version(row.result->labels);
}

// Whether the graphs of a history leave something about it unsaid.
bool IsBesideHistory(const Row& row) {
  return row.grade() != Grade::kPass || row.result->status != Status::kSuccess ||
         IsUnmerged(row.result->labels);
}

std::string SummaryBanner(const std::vector<Row>& rows) {
  const Grade grade = WorstGrade(rows);
  const Tone passed = AnyVerdict(rows) ? Tone::kGood : Tone::kPlain;
  return html::Banner(SummaryLine(rows), grade == Grade::kFail   ? Tone::kBad
                                         : grade == Grade::kWarn ? Tone::kWarning
                                                                 : passed);
}

std::string RunPage(const std::vector<Row>& rows) {
  const std::string verdicts = VerdictSection(rows, "Results");
  const std::string comparisons = ComparisonSection(rows);
  const bool judged = AnyVerdict(rows) || WorstGrade(rows) != Grade::kPass;
  return html::Page("Performance report",
                    SummaryBanner(rows) + html::Facts(SharedLabels(rows)) +
                        (judged ? verdicts + comparisons : comparisons + verdicts));
}

std::vector<html::File> HistoryPages(std::vector<Row> rows, const std::vector<Series>& series) {
  HistorySection history = HistorySectionOf(series);
  const std::string facts = html::Facts(SharedLabels(rows));
  std::erase_if(rows, [](const Row& row) { return !IsBesideHistory(row); });
  const std::string failures = WorstGrade(rows) == Grade::kFail ? SummaryBanner(rows) : "";
  const std::string body =
      failures + history.banner + facts + history.html + VerdictSection(rows, "Other results");
  history.pages.push_back({"index.html", html::Page("Performance history", body)});
  return std::move(history.pages);
}

}  // namespace

void WriteReport(const std::vector<Result>& results, const std::vector<Series>& series,
                 const std::string& directory) {
  std::vector<Row> rows = RowsOf(results);
  const bool is_history = std::any_of(series.begin(), series.end(), IsOverTime) &&
                          std::none_of(rows.begin(), rows.end(), ComparesVersions);
  std::vector<html::File> files = is_history ? HistoryPages(std::move(rows), series)
                                             : std::vector{html::File{"index.html", RunPage(rows)}};
  files.push_back(html::StyleSheet());
  MakeDirectories(directory);
  for (const html::File& file : files) WriteFile(directory + "/" + file.name, file.content);
}

}  // namespace perfstream
