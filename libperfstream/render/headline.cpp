#include "render/headline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "model/verdict_text.h"

namespace perfstream {
namespace {

constexpr size_t kMaxBaselineLines = 6;

// Metrics that are not gated are compared too, but say nothing about how far to trust the gate.
bool IsGatedComparison(const ResultRow& row) {
  return row.verdict && row.verdict->change && row.state != RowState::kMeasured;
}

std::string UnknownNoise(const std::vector<ResultRow>& rows) {
  const auto unknown = std::ranges::count_if(
      rows, [](const ResultRow& row) { return IsGatedComparison(row) && !row.verdict->low; });
  if (unknown == 0) return "";
  const bool all = unknown == std::ranges::count_if(rows, IsGatedComparison);
  return fmt::format(" (with one run a side the noise{} is unknown)",
                     all ? "" : " of " + Count(unknown, "metric"));
}

}  // namespace

Tone Headline::tone() const {
  constexpr Tone kTones[] = {Tone::kStrong, Tone::kGood, Tone::kWarning, Tone::kBad};
  return kTones[static_cast<size_t>(state)];
}

Headline HeadlineOf(const std::vector<ResultRow>& rows) {
  using enum Headline::State;
  Headline::State state = kUngraded;
  std::map<RowState, size_t> counts;
  std::set<std::string_view> tests;
  const Result* previous = nullptr;
  for (const ResultRow& row : rows) {
    if (row.graded) state = std::max(state, kPass);
    if (row.grade != Grade::kPass)
      state = std::max(state, row.grade == Grade::kWarn ? kWarn : kFail);
    if (row.result->IsTest()) tests.insert(row.result->test);
    // What happened to a whole test counts once, however many metrics it has.
    if (row.verdict || row.result != previous) ++counts[row.state];
    previous = row.result;
  }
  counts.erase(RowState::kMeasured);
  const bool compared = std::ranges::any_of(rows, &ResultRow::verdict);
  std::vector<std::string> parts;
  if (counts.empty() || (!compared && !tests.empty())) parts.push_back(Count(tests.size(), "test"));
  for (const auto& [row_state, count] : counts) parts.push_back(CountState(count, row_state));
  constexpr const char* kLeads[] = {"", "PASS: ", "WARN: ", "FAIL: "};
  return {state, kLeads[static_cast<size_t>(state)] + Join(parts, ", ") + UnknownNoise(rows)};
}

std::vector<std::string> BaselineLines(const std::vector<ResultRow>& rows) {
  std::vector<std::string> lines;
  std::map<std::string, std::vector<const ResultRow*>> rows_of;
  const bool any_gated = std::ranges::any_of(rows, IsGatedComparison);
  for (const ResultRow& row : rows) {
    if (any_gated ? !IsGatedComparison(row) : !row.verdict || !row.verdict->change) continue;
    const auto [entry, added] =
        rows_of.try_emplace(DescribeBaseline(*row.verdict, row.result->labels));
    entry->second.push_back(&row);
    if (added && !entry->first.empty()) lines.push_back(entry->first);
  }
  if (rows_of.size() < 2) return lines;
  const std::vector<std::string> keys = DistinguishingKeys(rows);
  const size_t total = lines.size();
  lines.resize(std::min(total, kMaxBaselineLines));
  for (std::string& line : lines) {
    const std::vector<const ResultRow*>& own = rows_of[line];
    line += fmt::format(" (for {}{})", RowName(*own[0], keys),
                        own.size() > 1 ? fmt::format(" and {} more", own.size() - 1) : "");
  }
  if (total > lines.size()) lines.push_back("and " + Count(total - lines.size(), "other baseline"));
  return lines;
}

}  // namespace perfstream
