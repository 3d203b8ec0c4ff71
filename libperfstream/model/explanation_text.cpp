#include "model/explanation_text.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr size_t kCausesShown = 3;
constexpr size_t kFunctionColumns = 100;
// A further cause is shown only if it is at least this part of the first.
constexpr double kShareWorthShowing = 0.2;

WhyLine CauseLine(const Cause& cause, const Explanation& explanation, std::string after) {
  std::string text = fmt::format("{} in {}", SignedQuantity(cause.change, explanation.unit),
                                 Abbreviate(cause.function, kFunctionColumns));
  if (cause.file.empty()) return {text + after};
  return {text + ", ", &cause, std::move(after)};
}

void AddGrowth(const Cause& cause, const Explanation& explanation, std::vector<WhyLine>& lines) {
  lines.push_back(CauseLine(cause, explanation, cause.blamed ? ", which this change edits" : ""));
  if (!cause.spent_in.empty()) {
    lines.push_back(
        {fmt::format("{} spent in {}", IsTimeOrRate(explanation.unit) ? "the time is" : "they are",
                     Abbreviate(cause.spent_in, kFunctionColumns))});
  }
  for (const std::string& line : cause.diff) lines.push_back({.text = line, .is_diff = true});
}

}  // namespace

std::string SignedQuantity(double change, std::string_view unit) {
  return (change < 0 ? "-" : "+") + FormatQuantity(std::abs(change), unit);
}

std::string PlaceText(const Cause& cause) {
  return cause.line == 0 ? cause.file : fmt::format("{}:{}", cause.file, cause.line);
}

std::vector<WhyLine> WhyLines(const Explanation& explanation) {
  std::vector<WhyLine> lines;
  double largest = 0;
  size_t shown = 0;
  const Cause* shrank = nullptr;
  for (const Cause& cause : explanation.causes) {
    if (!cause.significant) continue;
    if (cause.change < 0) {
      if (!shrank || cause.change < shrank->change) shrank = &cause;
    } else if (shown < kCausesShown && cause.change >= kShareWorthShowing * largest) {
      AddGrowth(cause, explanation, lines);
      largest = std::max(largest, cause.change);
      ++shown;
    }
  }
  if (shown == 0 && explanation.value > 0) lines.push_back({"no function grew by more than noise"});
  if (shrank && -shrank->change >= kShareWorthShowing * largest) {
    lines.push_back(CauseLine(*shrank, explanation, ", which shrank"));
  }
  for (const std::string& note : explanation.notes) lines.push_back({note});
  return lines;
}

std::string ExplanationText(const Explanation& explanation) {
  std::string text;
  for (const WhyLine& line : WhyLines(explanation)) {
    const std::string place = line.cause ? PlaceText(*line.cause) : "";
    text += text.empty() ? "why: " : "     ";
    text += Printable(ReplaceAll(line.text, "\t", "    ") + place + line.after) + "\n";
  }
  return text;
}

}  // namespace perfstream
