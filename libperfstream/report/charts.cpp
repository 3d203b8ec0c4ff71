#include "report/charts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/units.h"
#include "render/escape.h"

namespace perfstream::svg {
namespace {

constexpr double kWidth = 520;
constexpr double kLetterWidth = 7.5;
constexpr size_t kMaxMarks = 120;  // beyond that they would hide their line
constexpr size_t kMaxDots = 60;

// Apart to the colour-blind, and visible on light and dark. Shapes tell lines apart too.
constexpr std::array<std::string_view, 6> kColours = {"#2a7fd0", "#dd7a00", "#009e73",
                                                      "#c2629f", "#8a7de0", "#8f8a2e"};
constexpr std::array<std::string_view, 5> kShapes = {
    "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z", "m0-4.5l4 7.5h-8z",
    "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z", "m0 4.5l4-7.5h-8z"};
constexpr std::string_view kGrey = "#7d8896";

std::string_view ColourOf(Tone tone) {
  switch (tone) {
    case Tone::kBad:
      return "#d9412f";
    case Tone::kWarning:
      return "#c98500";
    case Tone::kGood:
      return "#169160";
    case Tone::kFaint:
      return kGrey;
    default:
      return kColours[0];
  }
}

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void Add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // So that the noise of a level series is not blown up to look like news.
  void WidenTo(double share) {
    const double size = std::max(std::abs(low), std::abs(high));
    const double lacking = (size == 0 ? 1 : size * share) - (high - low);
    if (lacking <= 0) return;
    low -= lacking / 2;
    high += lacking / 2;
  }
};

// From values to pixels.
struct Scale {
  Range range;
  double from = 0;
  double to = 0;
  bool logarithmic = false;

  double operator()(double value) const {
    const auto at = [&](double v) { return logarithmic ? std::log(v) : v / 2; };
    const double share = (at(value) - at(range.low)) / (at(range.high) - at(range.low));
    return from + (to - from) * (std::isnan(share) ? 0.5 : std::clamp(share, 0.0, 1.0));
  }
};

std::string Text(double x, double y, std::string_view anchor, std::string_view text,
                 std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor,
                     attributes, XmlText(text));
}

std::string Segment(double x1, double y1, double x2, double y2) {
  return fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x1, y1, x2, y2);
}

std::string Stroke(std::string_view path, std::string_view colour, std::string_view attributes) {
  if (path.empty()) return "";
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}" stroke-linejoin="round" {}/>)", path,
                     colour, attributes);
}

std::string Shape(double x, double y, size_t shape, std::string_view colour,
                  std::string_view title = "") {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="{}">{}</path>)", x, y,
                     kShapes[shape % kShapes.size()], colour,
                     title.empty() ? "" : "<title>" + XmlText(title) + "</title>");
}

double WidthOf(std::string_view text) { return kLetterWidth * DisplayWidth(text); }

// Widens `range` to round values and returns them, as notes whose `x` is the value.
std::vector<Note> EvenTicks(Range& range, const std::string& unit) {
  const BaseUnit shown = ReadableUnit(std::max(std::abs(range.low), std::abs(range.high)), unit);
  const double rough = (range.high / 5 - range.low / 5) * shown.factor;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= power       ? 1
                               : rough <= 2 * power ? 2
                               : rough <= 5 * power ? 5
                                                    : 10);
  const double first = std::floor(range.low * shown.factor / step);
  const double count = std::ceil(range.high * shown.factor / step) - first;
  if (!(count >= 1 && count <= 10)) return {};  // beyond what a double can count
  std::vector<Note> ticks;
  for (int i = 0; i <= static_cast<int>(count); ++i) {
    const double value = (first + i) * step;
    const std::string text = fmt::format("{:.6g} {}", value, Abbreviate(shown.name, 10));
    ticks.push_back({value / shown.factor, std::string(Trim(text))});
  }
  range = {ticks.front().x, ticks.back().x};
  return ticks;
}

std::vector<Note> LogarithmicTicks(Range& range, const std::string& unit) {
  range = {range.low / 1.25, range.high * 1.25};
  const int first = static_cast<int>(std::floor(std::log10(std::max(range.low, 1e-300))));
  const int last = static_cast<int>(std::ceil(std::log10(std::min(range.high, 1e300))));
  std::vector<Note> ticks;
  for (int exponent = first; exponent <= last; exponent += 1 + (last - first) / 9) {
    for (const double digit : {1, 2, 5}) {
      const double value = digit * std::pow(10, exponent);
      if (value < range.low || value > range.high) continue;
      if (digit != 1 && range.high / range.low > 500) continue;
      ticks.push_back({value, Abbreviate(FormatQuantity(value, unit), 16)});
    }
  }
  return ticks;
}

// Keeps a centred text within the picture.
double Inside(double x, std::string_view text) {
  return std::max(WidthOf(text) / 2, std::min(x, kWidth - WidthOf(text) / 2));
}

std::string HorizontalAxis(const std::vector<Note>& ticks, const Scale& x, double y) {
  std::string content;
  double free_from = 0;
  for (const Note& tick : ticks) {
    const std::string text = Abbreviate(tick.text, 16);
    const double middle = Inside(x(tick.x), text);
    if (middle - WidthOf(text) / 2 < free_from) continue;
    free_from = middle + WidthOf(text) / 2 + 20;
    content += Stroke(Segment(x(tick.x), y, x(tick.x), y + 5), kGrey, "");
    content += Text(middle, y + 18, "middle", text, R"(opacity=".75")");
  }
  return content;
}

std::string Steps(const std::vector<Note>& steps, const Scale& x, const Scale& y) {
  std::string content;
  double free_from = 0;
  for (const Note& step : steps) {
    const std::string_view colour = ColourOf(step.tone);
    content += Stroke(Segment(x(step.x), y.to - 6, x(step.x), y.from), colour,
                      R"(stroke-width="1.5" stroke-dasharray="4 3")");
    const double middle = Inside(x(step.x), step.text);
    if (middle - WidthOf(step.text) / 2 < free_from) continue;
    free_from = middle + WidthOf(step.text) / 2;
    content += Text(middle, y.to - 10, "middle", step.text, R"(font-weight="bold")");
  }
  return content;
}

std::string Draw(const Line& line, size_t index, const Scale& x, const Scale& y) {
  const std::string_view colour = kColours[index % kColours.size()];
  std::string path;
  std::string spreads;
  std::string shapes;
  for (const Mark& mark : line.marks) {
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x(mark.x), y(mark.y));
    if (mark.runs.size() > 1) {
      const auto [low, high] = std::minmax_element(mark.runs.begin(), mark.runs.end());
      spreads += Segment(x(mark.x), y(*low), x(mark.x), y(*high));
    }
    if (line.marks.size() > kMaxMarks) continue;
    shapes += Shape(x(mark.x), y(mark.y), index, colour, mark.title);
  }
  return Stroke(spreads, colour, R"(stroke-width="3" opacity=".3")") +
         Stroke(path, colour, R"(stroke-width="1.5")") + shapes;
}

}  // namespace

std::string Picture(double width, double height, std::string_view description,
                    std::string_view content) {
  const std::string role = description.empty()
                               ? R"(aria-hidden="true")"
                               : fmt::format(R"(role="img" aria-label="{}")", XmlText(description));
  return fmt::format(R"(<svg width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}" {2} )"
                     R"(font-family="sans-serif" font-size="12" fill="currentColor">{3}</svg>)",
                     width, height, role, content);
}

std::string Lines(const LineChart& chart) {
  constexpr double kBottom = 224;
  Scale x{.to = kWidth - 12};
  Scale y{.from = kBottom, .to = 26};
  for (const Line& line : chart.lines) {
    for (const Mark& mark : line.marks) {
      x.range.Add(mark.x);
      y.range.Add(mark.y);
      for (const double run : mark.runs) y.range.Add(run);
    }
  }
  x.logarithmic = chart.logarithmic && x.range.low > 0;
  y.logarithmic = x.logarithmic && y.range.low > 0 && y.range.high > 4 * y.range.low;
  y.range.WidenTo(0.1);
  const std::vector<Note> levels =
      y.logarithmic ? LogarithmicTicks(y.range, chart.unit) : EvenTicks(y.range, chart.unit);

  double left = 0;
  for (const Note& level : levels) left = std::max(left, WidthOf(level.text) + 6);
  x.from = left + 10;
  std::string content;
  for (const Note& level : levels) {
    content += Stroke(Segment(left, y(level.x), kWidth, y(level.x)), kGrey, R"(opacity=".3")");
    content += Text(left - 6, y(level.x) + 4, "end", level.text, R"(opacity=".75")");
  }
  content += Stroke(Segment(left, kBottom, kWidth, kBottom), kGrey, "");
  content += HorizontalAxis(chart.ticks, x, kBottom) + Steps(chart.steps, x, y);
  const std::string_view scale = !x.logarithmic  ? ""
                                 : y.logarithmic ? " (both axes logarithmic)"
                                                 : " (logarithmic)";
  content += Text((left + kWidth) / 2, kBottom + 36, "middle",
                  Abbreviate(chart.x_title, 30) + std::string(scale), R"(opacity=".75")");
  for (size_t i = 0; i < chart.lines.size(); ++i) content += Draw(chart.lines[i], i, x, y);
  return Picture(kWidth, kBottom + 42, chart.description, content) + "\n";
}

std::string Swatch(size_t line) {
  const std::string_view colour = kColours[line % kColours.size()];
  return Picture(22, 12, "",
                 Stroke("M0 6h22", colour, R"(stroke-width="1.5")") + Shape(11, 6, line, colour));
}

std::string Bars(const std::string& description, const std::string& unit,
                 const std::vector<Bar>& bars) {
  constexpr double kPitch = 42;
  Scale x{.range = {0, 0}, .from = 4, .to = kWidth - 4};
  for (const Bar& bar : bars) {
    x.range.Add(bar.value);
    for (const double run : bar.runs) x.range.Add(run);
  }
  std::string content;
  double top = 0;
  for (const Bar& bar : bars) {
    const std::string value = FormatQuantity(bar.value, unit) + bar.note;
    content += Text(x.from, top + 14, "start", Abbreviate(bar.name, 42));
    content += Text(x.to, top + 14, "end", Abbreviate(value, 26), R"(font-weight="bold")");
    content += Stroke(Segment(x(0), top + 27, x(bar.value), top + 27), ColourOf(bar.tone),
                      R"(stroke-width="14" opacity=".6")");
    // An even choice from the sorted runs keeps their spread.
    std::vector<double> runs = bar.runs;
    std::sort(runs.begin(), runs.end());
    const size_t dots = runs.size() > 1 ? std::min(runs.size(), kMaxDots) : 0;
    for (size_t i = 0; i < dots; ++i) {
      content += fmt::format(R"(<circle cx="{:.1f}" cy="{:.0f}" r="2.2" opacity=".7"/>)",
                             x(runs[i * (runs.size() - 1) / (dots - 1)]), top + 23 + i % 3 * 4);
    }
    top += kPitch;
  }
  return Picture(kWidth, top, description, content) + "\n";
}

std::string Interval(double change, double low, double high, double extent, Tone tone) {
  const Scale x{.range = {-extent, extent}, .from = 5, .to = 125};
  const std::string_view colour = ColourOf(tone == Tone::kPlain ? Tone::kFaint : tone);
  return Picture(
      130, 20, "",
      Stroke("M5 10h120M65 0v20", kGrey, R"(opacity=".45")") +
          Stroke(Segment(x(low), 10, x(high), 10), colour, R"(stroke-width="6" opacity=".45")") +
          Shape(x(change), 10, 3, colour));
}

std::string Sparkline(const std::vector<double>& values, Tone tone) {
  constexpr size_t kMaxPoints = 160;
  const size_t points = std::min(values.size(), kMaxPoints);
  const Scale x{.range = {0, points - 1.0}, .from = 2, .to = 156};
  Scale y{.from = 24, .to = 4};
  for (const double value : values) y.range.Add(value);
  y.range.WidenTo(0.15);
  std::string path;
  for (size_t i = 0; i < points; ++i) {
    const double value = values[points > 1 ? i * (values.size() - 1) / (points - 1) : 0];
    path += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', x(i), y(value));
  }
  return Picture(160, 28, "",
                 Stroke(path, ColourOf(tone), R"(stroke-width="1.3")") +
                     Shape(x(points - 1.0), y(values.back()), 0, ColourOf(tone)));
}

}  // namespace perfstream::svg
