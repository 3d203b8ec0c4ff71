#include "render/table.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/verdict_text.h"
#include "render/escape.h"
#include "render/headline.h"
#include "render/junit.h"
#include "render/layouts.h"
#include "render/remarks.h"
#include "render/why.h"

namespace perfstream {
namespace {

constexpr size_t kMaxMinorNotes = 8;
constexpr size_t kMaxDetailLines = 20;

// The text around the grids, for a terminal or in Markdown.
class TableText {
 public:
  explicit TableText(const TableOptions& options)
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

  void Why(const Result& result) {
    if (markdown_) {
      Gap();
      text_ += WhyMarkdown(result);
      return;
    }
    const std::string why = WhyWithLinks(result);
    for (const std::string_view line : Split(Trim(why), '\n'))
      text_.append("  ").append(line) += '\n';
  }

  void Add(Grid grid) {
    if (grid.rows.empty()) return;
    DropEmptyColumns(grid);
    Gap();
    text_ += RenderGrid(grid, options_.format, options_.screen);
    Gap();
  }

  const std::string& str() const { return text_; }

 private:
  const TableOptions& options_;
  bool markdown_;
  std::string text_;
};

// A failure's text after its first line, which the note has. Of a long one, only the end.
std::string Details(const Result& result) {
  const std::string text = FailureText(result);
  const std::vector<std::string_view> lines = Split(Trim(text), '\n');
  const size_t first = lines.size() > kMaxDetailLines ? lines.size() - kMaxDetailLines : 1;
  std::string details = first > 1 ? "...\n" : "";
  for (size_t i = first; i < lines.size(); ++i) details.append(lines[i]) += '\n';
  return details;
}

void AddContext(const std::vector<ResultRow>& rows, TableText& text) {
  std::vector<std::string> labels;
  const Labels shared = SharedLabels(rows);
  for (const Label& label : shared.all()) {
    if (label.key == label::kCommitSubject) continue;  // It would run into the next label.
    labels.push_back(fmt::format("{}={}", label.key, ShortCommit(label.value)));
  }
  text.Paragraph(Join(labels, "  "), Tone::kFaint);
  // Many versions would each get a line, all to name the first.
  const auto has_place = [](const ResultRow& row) {
    return !row.result->labels.Get(label::kVersionPlace).empty();
  };
  if (std::ranges::any_of(rows, has_place) &&
      std::ranges::any_of(rows, [](auto& row) { return row.result->role == Role::kBaseline; }))
    return;
  for (const std::string& line : BaselineLines(rows)) text.Paragraph(line, Tone::kFaint);
}

// Why each row that needs attention does. `rows` are worst first.
void AddNotes(const std::vector<ResultRow>& rows, TableText& text) {
  const std::vector<std::string> keys = DistinguishingKeys(rows);
  std::set<std::string> seen;
  size_t minor = 0;
  std::set<const Result*> explained_results;
  for (const ResultRow& row : rows) {
    const bool has_why = HasWhyToShow(*row.result) && explained_results.size() < kMaxMinorNotes &&
                         explained_results.insert(row.result).second;
    const bool failed = row.grade == Grade::kFail;
    const std::string reason = row.reason();
    // A comparison that no gate graded has no limits to explain.
    const bool explained =
        row.NeedsReason() && !reason.empty() && (row.graded || !row.IsGatedComparison());
    if (!failed && !explained && !has_why) continue;
    std::string note = RowName(row, keys);
    if (failed || explained)
      note.append(": ").append(reason.empty() ? Name(row.result->status) : reason);
    if (!seen.insert(note).second) continue;
    // The table itself says most of what a note on a regression does.
    if ((failed && row.state != RowState::kFail) || ++minor <= kMaxMinorNotes || has_why)
      text.Paragraph(note);
    if (has_why) text.Why(*row.result);
    if (row.result->MeasurementFailed()) text.Block(Details(*row.result));
  }
  if (minor > kMaxMinorNotes) {
    text.Paragraph(
        fmt::format("and {} more; --format csv has every reason", minor - kMaxMinorNotes),
        Tone::kFaint);
  }
  text.Gap();
}

// The failures that have lines of policy to offer, each such text once.
std::vector<const Verdict*> WithRemedies(const std::vector<ResultRow>& rows) {
  std::vector<const Verdict*> verdicts;
  std::set<std::string_view> seen = {""};
  for (const ResultRow& row : rows) {
    if (row.grade == Grade::kFail && row.verdict && seen.insert(row.verdict->remedy).second) {
      verdicts.push_back(row.verdict);
    }
  }
  return verdicts;
}

// Only the worst failure's, since all of them would push the table off the screen.
void AddRemedy(const std::vector<ResultRow>& rows, TableText& text) {
  const std::vector<const Verdict*> verdicts = WithRemedies(rows);
  if (verdicts.empty()) return;
  text.Paragraph(RemedyHeading(*verdicts[0]) + ":");
  text.Block(verdicts[0]->remedy, "toml");
  if (verdicts.size() > 1) {
    text.Paragraph(
        fmt::format("perfstream-table --format policy gives the lines for all {} failures.",
                    verdicts.size()),
        Tone::kFaint);
  }
  text.Gap();
}

std::string RenderForPeople(const std::vector<Result>& results, const std::vector<ResultRow>& rows,
                            const TableOptions& options) {
  // A baseline's figures stand in its candidates' rows.
  std::vector<ResultRow> listed = rows;
  const bool compared = std::ranges::any_of(rows, &ResultRow::verdict);
  std::erase_if(listed, [&](const ResultRow& row) {
    return compared && row.result->role == Role::kBaseline && !row.verdict &&
           row.grade == Grade::kPass;
  });
  const bool versions = listed.size() < rows.size();
  SortWorstFirst(listed);

  // A terminal shows the end of the text, and a browser the start.
  TableText text(options);
  const Headline headline = HeadlineOf(listed, DoubtsOf(results));
  if (options.format == Format::kMarkdown) text.Paragraph(headline.text, headline.tone());
  AddContext(options.columns.empty() ? listed : rows, text);
  text.Add(options.columns.empty()
               ? ListLayout(listed, options.screen.terminal && options.format == Format::kText)
               : SideBySideLayout(rows, options.columns, true));
  text.Add(GrowthLayout(
      rows, options.columns.empty() && versions ? std::string(label::kVersion) : options.columns));
  AddNotes(listed, text);
  if (options.offers_remedy) AddRemedy(listed, text);
  for (const Remark& remark : RemarksOf(results, listed, kMaxMinorNotes)) {
    text.Paragraph(remark.text, remark.tone);
    text.Block(remark.commands, "sh");
  }
  text.Gap();
  if (options.format == Format::kText) text.Paragraph(headline.text, headline.tone());
  return text.str();
}

}  // namespace

std::string RenderTable(const std::vector<Result>& results, Verdicts verdicts,
                        TableOptions options) {
  const std::vector<ResultRow> rows = RowsOf(results, verdicts);
  if (options.format == Format::kJunit) return RenderJunit(results, rows);
  if (options.format == Format::kPolicy) {
    std::string lines;
    for (const Verdict* verdict : WithRemedies(rows))
      lines += "\n" + PrintableLines(verdict->remedy);
    return lines;
  }
  if (options.format == Format::kCsv || options.format == Format::kJson) {
    return RenderGrid(options.columns.empty() ? RecordLayout(rows)
                                              : SideBySideLayout(rows, options.columns, false),
                      options.format);
  }
  if (verdicts == Verdicts::kComparedOnly && options.columns.empty() &&
      std::ranges::count(VaryingKeys(rows), label::kVersion) > 0) {
    options.columns = label::kVersion;
  }
  return RenderForPeople(results, rows, options);
}

}  // namespace perfstream
