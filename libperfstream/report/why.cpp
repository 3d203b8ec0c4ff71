#include <algorithm>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/utf8.h"
#include "model/explanation_text.h"
#include "model/units.h"
#include "profile/flame.h"
#include "render/escape.h"
#include "render/links.h"
#include "render/why.h"
#include "report/charts.h"
#include "report/sections.h"

namespace perfstream {
namespace {

constexpr size_t kMaxFlameGraphs = 20;
constexpr double kFlameWidth = 1180;
constexpr double kFlameRow = 19;
constexpr double kFlameLetter = 7.2;

std::string FlameGraph(const Explanation& explanation) {
  const std::vector<FlameBox> boxes = FlameBoxes(explanation.stacks);
  if (boxes.empty()) return "";
  const double scale = kFlameWidth / boxes[0].after;
  std::string content;
  for (const FlameBox& box : boxes) {
    const double width = scale * box.after;
    const auto letters = static_cast<size_t>(std::max(width - 6, 0.0) / kFlameLetter);
    content += fmt::format(
        R"svg(<g transform="translate({:.1f} {})"><title>{}</title><rect width="{:.1f}" height="{}" rx="2" fill="{}"/>)svg"
        R"(<text x="3" y="13" fill="#1c2430">{}</text></g>)",
        scale * box.start, kFlameRow * static_cast<double>(box.depth),
        XmlText(Describe(box, explanation.unit)), std::max(width - 1, 0.5), kFlameRow - 1,
        ColourOf(box), letters < 3 ? "" : XmlText(Abbreviate(box.name, letters)));
  }
  const size_t rows = std::ranges::max(boxes, {}, &FlameBox::depth).depth + 1;
  return html::Paragraph(kFlameLegend, Tone::kFaint) +
         svg::Picture(kFlameWidth, kFlameRow * static_cast<double>(rows),
                      "A differential flame graph", content);
}

std::string WhyHtml(const Result& result) {
  std::string html;
  bool in_diff = false;
  for (const WhyLine& line : WhyLines(*result.explanation)) {
    if (std::exchange(in_diff, line.is_diff) != line.is_diff)
      html += in_diff ? "<pre>" : "</pre>\n";
    if (in_diff) {
      html += html::Element("span", line.text, line.text.starts_with('-') ? "removed" : "added");
      continue;
    }
    const std::string place = line.cause ? PlaceText(*line.cause) : "";
    const std::string url = line.cause ? SourceUrl(result.labels, *line.cause) : "";
    html += fmt::format("<p>{}{}{}</p>\n", XmlText(line.text),
                        url.empty() ? XmlText(place) : html::Link(url, place), XmlText(line.after));
  }
  return in_diff ? html + "</pre>\n" : html;
}

}  // namespace

std::string WhySection(std::vector<ResultRow> rows) {
  const std::vector<std::string> keys = DistinguishingKeys(rows);
  SortWorstFirst(rows);
  std::set<const Result*> seen;
  std::string cards;
  for (const ResultRow& row : rows) {
    if (!HasWhyToShow(*row.result) || !seen.insert(row.result).second) continue;
    cards += fmt::format(
        "<section class=\"card why\">\n{}{}{}{}</section>\n", html::Element("h3", row.result->test),
        html::Paragraph(LabelText(row.result->labels, keys), Tone::kFaint), WhyHtml(*row.result),
        seen.size() <= kMaxFlameGraphs ? FlameGraph(*row.result->explanation) : "");
  }
  return cards.empty() ? "" : html::Element("h2", "Why it is slower") + cards;
}

}  // namespace perfstream
