#include "render/page.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "gate/wording.h"
#include "render/escape.h"
#include "render/layouts.h"

namespace perfstream {
namespace {

constexpr size_t kMaxMinorNotes = 8;
constexpr size_t kMaxDetailLines = 20;
constexpr size_t kMaxBaselineLines = 4;

// The text around the grids, for a terminal or in Markdown.
class Page {
 public:
  explicit Page(const TableOptions& options)
      : options_(options), markdown_(options.format == Format::kMarkdown) {}

  void Gap() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }

  void Paragraph(std::string_view words, Tone tone = Tone::kPlain) {
    if (words.empty()) return;
    if (markdown_) {
      const bool bold = tone != Tone::kPlain && tone != Tone::kFaint;
      Gap();
      text_ += fmt::format("{0}{1}{0}\n", bold ? "**" : "", MarkdownText(words));
      return;
    }
    const std::string printable = Printable(words);
    std::string line;
    for (const std::string_view word : Split(printable, ' ')) {
      const size_t width = options_.screen.width;
      if (width > 0 && !line.empty() && DisplayWidth(line) + 1 + DisplayWidth(word) > width) {
        text_ += Paint(line, tone, options_.screen) + '\n';
        line = " ";
      }
      line.append(line.empty() ? "" : " ").append(word);
    }
    text_ += Paint(line, tone, options_.screen) + '\n';
  }

  void Block(std::string_view lines, std::string_view language = "") {
    if (Trim(lines).empty()) return;
    if (markdown_) {
      Gap();
      text_ += MarkdownBlock(Trim(lines), language);
      return;
    }
    for (const std::string_view line : Split(Trim(lines), '\n')) {
      text_ += (line.empty() ? "" : "    ") + PrintableLines(line) + '\n';
    }
  }

  void Add(const Grid& grid) {
    if (grid.rows.empty()) return;
    Gap();
    text_ += RenderGrid(grid, options_.format, options_.screen);
    Gap();
  }

  const std::string& text() const { return text_; }

 private:
  const TableOptions& options_;
  bool markdown_;
  std::string text_;
};

// What follows the first line of a failure's text, or the end of that.
std::string Details(const Result& result) {
  const std::string text = FailureText(result);
  const std::vector<std::string_view> lines = Split(Trim(text), '\n');
  const size_t first = lines.size() > kMaxDetailLines ? lines.size() - kMaxDetailLines : 1;
  std::string details = first > 1 ? "...\n" : "";
  for (size_t i = first; i < lines.size(); ++i) details.append(lines[i]) += '\n';
  return details;
}

void AddContext(const std::vector<Row>& rows, Page& page) {
  std::vector<std::string> labels;
  const Labels shared = SharedLabels(rows);
  for (const Label& label : shared.all()) {
    labels.push_back(fmt::format("{}={}", label.key, ShortCommit(label.value)));
  }
  page.Paragraph(Join(labels, "  "), Tone::kFaint);
  std::set<std::string> seen;
  for (const Row& row : rows) {
    if (!row.verdict || !row.verdict->change || seen.size() >= kMaxBaselineLines) continue;
    const std::string baseline = DescribeBaseline(*row.verdict, row.result->labels);
    if (seen.insert(baseline).second) page.Paragraph(baseline, Tone::kFaint);
  }
}

std::string Note(const Row& row, const std::vector<std::string>& keys) {
  const std::string labels = LabelText(row.result->labels, keys);
  const std::string name = row.result->test + (labels.empty() ? "" : " ") + labels;
  std::string reason = row.reason();
  if (!row.verdict)
    return fmt::format("{}: {}", name, reason.empty() ? Name(row.result->status) : reason);
  // The baseline is described once, above the table.
  const std::string baseline = "; " + DescribeBaseline(*row.verdict, row.result->labels);
  if (reason.ends_with(baseline)) reason.resize(reason.size() - baseline.size());
  return fmt::format("{} {}: {}", name, row.metric->name, reason);
}

// Why each row that needs attention does. `rows` are worst first.
void AddNotes(const std::vector<Row>& rows, Page& page) {
  const std::vector<std::string> keys = DistinguishingKeys(rows);
  std::set<std::string> seen;
  std::set<std::string> remedies;
  std::string remedy;
  size_t minor = 0;
  for (const Row& row : rows) {
    const bool failed = row.grade() == Grade::kFail;
    const std::string_view word = row.word();
    const bool telling = row.judged && (word == "noisy" || word == "accepted" || word == "skip" ||
                                        word == "missing");
    if (row.grade() == Grade::kPass && (!telling || row.reason().empty())) continue;
    const std::string note = Note(row, keys);
    if (!seen.insert(note).second) continue;
    // The table itself says most of what a note on a regression does.
    if ((failed && word != "fail") || ++minor <= kMaxMinorNotes) page.Paragraph(note);
    if (row.result->MeasurementFailed()) page.Block(Details(*row.result));
    if (failed && row.verdict && remedies.insert(row.verdict->remedy).second) {
      remedy += row.verdict->remedy + '\n';
    }
  }
  if (minor > kMaxMinorNotes) {
    page.Paragraph(
        fmt::format("and {} more; --format csv has every reason", minor - kMaxMinorNotes),
        Tone::kFaint);
  }
  if (!Trim(remedy).empty()) {
    page.Gap();
    page.Paragraph("If this is intended, add to the policy:");
    page.Gap();
    page.Block(remedy, "toml");
  }
  page.Gap();
}

void AddSummary(const std::vector<Row>& rows, Page& page) {
  const auto unsure = [](const Row& row) {
    return row.verdict && row.verdict->change && !row.verdict->low;
  };
  const std::string line = SummaryLine(rows);
  const Tone tone = line.starts_with("FAIL")   ? Tone::kBad
                    : line.starts_with("WARN") ? Tone::kWarning
                    : line.starts_with("PASS") ? Tone::kGood
                                               : Tone::kStrong;
  page.Paragraph(line + (std::any_of(rows.begin(), rows.end(), unsure)
                             ? " (with one run a side the noise is unknown)"
                             : ""),
                 tone);
}

}  // namespace

std::string RenderForPeople(const std::vector<Row>& rows, const TableOptions& options) {
  // A baseline's figures stand in its candidates' rows.
  std::vector<Row> listed = rows;
  const bool compared =
      std::any_of(rows.begin(), rows.end(), [](const Row& row) { return row.verdict; });
  std::erase_if(listed, [&](const Row& row) {
    return compared && row.result->role == Role::kBaseline && !row.verdict &&
           row.grade() == Grade::kPass;
  });
  const bool versions = listed.size() < rows.size();
  SortWorstFirst(listed);

  // A terminal shows the end of the page, and a browser the start.
  Page page(options);
  if (options.format == Format::kMarkdown) AddSummary(listed, page);
  AddContext(options.columns.empty() ? listed : rows, page);
  page.Add(options.columns.empty()
               ? ListLayout(listed, options.screen.terminal && options.format == Format::kText)
               : SideBySideLayout(rows, options.columns, true));
  page.Add(GrowthLayout(
      rows, options.columns.empty() && versions ? std::string(label::kVersion) : options.columns));
  AddNotes(listed, page);
  if (options.format == Format::kText) AddSummary(listed, page);
  return page.text();
}

}  // namespace perfstream
