#include "render/headline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/number.h"
#include "base/text.h"

namespace perfstream {
namespace {

// Whether a slowdown could hide behind the row, although it passed.
bool IsInconclusive(const ResultRow& row) {
  using enum RowState;
  constexpr RowState kStates[] = {kMissing, kUnsure, kIncomplete, kRedefined, kNoisy, kSkip};
  return std::ranges::count(kStates, row.state) > 0;
}

Headline::State StateOf(const std::vector<ResultRow>& rows, bool warned) {
  using enum Headline::State;
  Grade worst = warned ? Grade::kWarn : Grade::kPass;
  for (const ResultRow& row : rows) worst = std::max(worst, row.grade);
  if (worst != Grade::kPass) return worst == Grade::kWarn ? kWarn : kFail;
  if (std::ranges::none_of(rows, &ResultRow::graded)) return kUngraded;
  // Budgets can stand in for a baseline, but only if every gated metric has one.
  const bool tested = std::ranges::any_of(rows, &ResultRow::IsGatedComparison) ||
                      (std::ranges::count(rows, RowState::kWithinBudget, &ResultRow::state) > 0 &&
                       std::ranges::count(rows, RowState::kNew, &ResultRow::state) == 0);
  return tested && std::ranges::none_of(rows, IsInconclusive) ? kPass : kPartialPass;
}

// In percent. A verdict of the first release lacks the figure, so the bad end of its interval
// serves.
double Unseen(const ResultRow& row) {
  const Verdict& verdict = *row.verdict;
  const bool higher = row.metric->better == Better::kHigher;
  return verdict.unseen.value_or(higher ? -verdict.low.value_or(0) : verdict.high.value_or(0));
}

std::string Percent(double size) { return FormatChange(size).substr(1); }

}  // namespace

Tone Headline::tone() const {
  constexpr Tone kTones[] = {Tone::kStrong, Tone::kGood, Tone::kStrong, Tone::kWarning, Tone::kBad};
  return kTones[static_cast<size_t>(state)];
}

Headline HeadlineOf(const std::vector<ResultRow>& rows, const std::vector<Doubt>& doubts,
                    size_t absent_bots) {
  std::map<RowState, size_t> counts;
  std::set<std::string_view> tests;
  const Result* previous = nullptr;
  for (const ResultRow& row : rows) {
    if (row.result->IsTest()) tests.insert(row.result->test);
    // What happened to a whole test counts once, however many metrics it has.
    if (row.verdict || row.result != previous) ++counts[row.state];
    previous = row.result;
  }
  counts.erase(RowState::kMeasured);
  const bool compared = std::ranges::any_of(rows, &ResultRow::verdict);
  std::vector<std::string> parts;
  parts.reserve(counts.size() + 1);
  if (counts.empty() || (!compared && !tests.empty())) parts.push_back(Count(tests.size(), "test"));
  for (const auto& [state, count] : counts) parts.push_back(CountState(count, state));

  const size_t warnings = std::ranges::count_if(doubts, &Doubt::is_warning);
  const Headline::State state = StateOf(rows, warnings + absent_bots > 0);
  constexpr const char* kLeads[] = {"", "PASS: ", "PASS: ", "WARN: ", "FAIL: "};
  std::string text = kLeads[static_cast<size_t>(state)] + Join(parts, ", ");
  if (absent_bots > 0) text += fmt::format("; {} did not run", Count(absent_bots, "bot"));
  if (warnings > 0) text += fmt::format("; {} about the run", Count(warnings, "warning"));
  return {state, text + NoiseCaveats(rows)};
}

std::string NoiseCaveats(const std::vector<ResultRow>& rows) {
  double unseen = 0;
  size_t compared = 0;
  size_t unknown = 0;
  for (const ResultRow& row : rows) {
    if (!row.IsGatedComparison()) continue;
    ++compared;
    // A figure that the gate derived has no runs of its own to count.
    unknown += !row.verdict->low && !row.runs.values.empty();
    const bool let_through =
        row.state == RowState::kUnsure && row.graded && row.grade == Grade::kPass;
    if (row.state == RowState::kNoisy || let_through) unseen = std::max(unseen, Unseen(row));
  }
  std::string text;
  if (unseen > 0) {
    text = fmt::format("; a slowdown of {} could have passed unseen",
                       std::isinf(unseen) ? "any size" : "up to " + Percent(unseen));
  }
  if (unknown == 0) return text;
  return text + fmt::format(" (with one run a side the noise{} is unknown)",
                            unknown == compared ? "" : " of " + Count(unknown, "metric"));
}

std::string Sensitivity(const std::vector<ResultRow>& rows) {
  double unseen = 0;
  for (const ResultRow& row : rows) {
    if (!row.IsGatedComparison() || row.grade != Grade::kPass) continue;
    unseen = std::max(unseen, row.verdict->unseen.value_or(0));
  }
  if (unseen == 0 || std::isinf(unseen) || !NoiseCaveats(rows).empty()) return "";
  return fmt::format("In what passed, a slowdown of up to {} could have gone unseen.",
                     Percent(unseen));
}

}  // namespace perfstream
