#include "render/why.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/explanation_text.h"
#include "model/selection.h"
#include "render/escape.h"
#include "render/grid.h"
#include "render/links.h"

namespace perfstream {
namespace {

constexpr size_t kMaxWhyLineBytes = 300;
constexpr size_t kMaxWhyLines = 40;

}  // namespace

bool HasWhyToShow(const Result& result) {
  const auto grew = [](const Cause& cause) { return cause.significant && cause.change > 0; };
  return result.explanation &&
         (LooksSlower(result) || std::ranges::any_of(result.explanation->causes, grew));
}

std::string WhyWithLinks(const Result& result) {
  std::string text = WhyText(result);
  for (const WhyLine& line : WhyLines(*result.explanation)) {
    const std::string url =
        line.cause && line.cause->blamed ? SourceUrl(result.labels, *line.cause) : "";
    if (!url.empty()) text += "     " + Printable(url) + "\n";
  }
  return text;
}

std::string WhyMarkdown(const Result& result) {
  const auto words = [](std::string_view text) {
    return MarkdownText(Clip(text, kMaxWhyLineBytes));
  };
  std::vector<WhyLine> lines = WhyLines(*result.explanation);
  lines.resize(std::min(lines.size(), kMaxWhyLines));
  std::string markdown;
  for (auto line = lines.begin(); line != lines.end();) {
    std::string diff;
    for (; line != lines.end() && line->is_diff; ++line)
      diff += Clip(line->text, kMaxWhyLineBytes) + "\n";
    if (!diff.empty()) {
      markdown += fmt::format("\n{}\n\n", Trim(MarkdownBlock(Trim(diff), "diff")));
      continue;
    }
    markdown += "- " + words(Trim(line->text));
    if (line->cause) {
      const std::string place = words(PlaceText(*line->cause));
      const std::string link = MarkdownLink(place, SourceUrl(result.labels, *line->cause));
      markdown += " " + (link.empty() ? place : link);
    }
    markdown += line->after + "\n";
    ++line;
  }
  return markdown.ends_with("\n\n") ? markdown : markdown + "\n";
}

std::string ExplanationsText(const std::vector<Result>& results) {
  std::string text;
  for (const Result& result : results) {
    if (!result.explanation) continue;
    const std::string_view version = result.labels.Get(label::kVersion);
    text += fmt::format("{}{}{}{}\n{}", text.empty() ? "" : "\n", Printable(result.test),
                        version.empty() ? "" : " on ", Printable(version), WhyWithLinks(result));
  }
  return text;
}

std::string CausesCsv(const std::vector<Result>& results) {
  Grid grid{{{"test"}, {"rank"}, {"function"}, {"file"}, {"line"}, {"change"}, {"blamed"}}};
  for (const Result& result : results) {
    if (!result.explanation) continue;
    double rank = 0;
    for (const Cause& cause : result.explanation->causes) {
      grid.rows.push_back(
          {{result.test},
           NumberCell(++rank),
           {cause.function},
           {cause.file},
           NumberCell(cause.line == 0 ? std::nullopt : std::optional<double>(cause.line)),
           NumberCell(100 * cause.change / result.explanation->baseline),
           {cause.blamed ? "true" : "false"}});
    }
  }
  return RenderGrid(grid, Format::kCsv);
}

}  // namespace perfstream
