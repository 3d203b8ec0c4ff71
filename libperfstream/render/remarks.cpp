#include "render/remarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.h"
#include "model/verdict_text.h"

namespace perfstream {
namespace {

constexpr size_t kMaxBaselineLines = 6;

}  // namespace

std::vector<std::string> BaselineLines(const std::vector<ResultRow>& rows) {
  std::vector<std::string> lines;
  std::map<std::string, std::vector<const ResultRow*>> rows_of;
  const bool any_gated = std::ranges::any_of(rows, &ResultRow::IsGatedComparison);
  for (const ResultRow& row : rows) {
    if (any_gated ? !row.IsGatedComparison() : !row.verdict || !row.verdict->change) continue;
    const auto [entry, added] =
        rows_of.try_emplace(DescribeBaseline(*row.verdict, row.result->labels));
    entry->second.push_back(&row);
    if (added && !entry->first.empty()) lines.push_back(entry->first);
  }
  if (rows_of.size() < 2) return lines;
  const std::vector<std::string> keys = DistinguishingKeys(rows);
  // For each set of labels, its rows' baseline, or null if they have several.
  std::map<std::string, const std::string*> baseline_of;
  for (const auto& [line, own] : rows_of) {
    for (const ResultRow* row : own) {
      const auto entry = baseline_of.emplace(LabelText(row->result->labels, keys), &line).first;
      if (entry->second != &line) entry->second = nullptr;
    }
  }
  const size_t total = lines.size();
  lines.resize(std::min(total, kMaxBaselineLines));
  for (std::string& line : lines) {
    std::set<std::string> names;
    for (const ResultRow* row : rows_of[line]) {
      const std::string labels = LabelText(row->result->labels, keys);
      names.insert(baseline_of[labels] && !labels.empty() ? labels : RowName(*row, keys));
    }
    line += fmt::format(" (for {}{})", *names.begin(),
                        names.size() > 1 ? fmt::format(" and {} more", names.size() - 1) : "");
  }
  if (total > lines.size()) lines.push_back("and " + Count(total - lines.size(), "other baseline"));
  return lines;
}

std::vector<Doubt> DoubtsOf(const std::vector<Result>& results) {
  std::vector<Doubt> doubts;
  std::set<std::string_view> seen;
  for (const bool warnings : {true, false}) {
    for (const Result& result : results) {
      for (const Doubt& doubt : result.doubts) {
        if (doubt.is_warning == warnings && seen.insert(doubt.text).second) doubts.push_back(doubt);
      }
    }
  }
  return doubts;
}

Remark RemarkOn(const Doubt& doubt) {
  return doubt.is_warning ? Remark{"warning: " + doubt.text, Tone::kWarning}
                          : Remark{"note: " + doubt.text, Tone::kFaint};
}

std::vector<const Verdict*> OverallOf(const std::vector<Result>& results) {
  std::vector<const Verdict*> means;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const Result& result : results) {
    for (const Verdict& mean : result.overall) {
      if (seen.emplace(mean.baseline_labels.bytes(), mean.reason).second) means.push_back(&mean);
    }
  }
  return means;
}

// A mean that warns or fails is also a row, which has the colour.
Remark RemarkOn(const Verdict& overall) { return {"Overall, " + overall.reason + "."}; }

Remark UnsureAdvice(const std::vector<ResultRow>& rows) {
  const auto unsure = std::ranges::find(rows, RowState::kUnsure, &ResultRow::state);
  if (unsure == rows.end()) return {};
  if (!unsure->graded)
    return {"More runs would settle what is unsure: try perfstream-run --until-decided."};
  return {.text =
              "To settle what is unsure, run those tests again and check the old and new runs "
              "together, against the same baseline. With a suite:",
          .commands =
              "perfstream-run SUITE --again CHECKED.subunit > again.subunit\n"
              "perfstream-check [OPTION...] CHECKED.subunit again.subunit"};
}

std::vector<Remark> RemarksOf(const std::vector<Result>& results,
                              const std::vector<ResultRow>& rows, size_t max_notes) {
  const std::vector<const Verdict*> means = OverallOf(results);
  const std::vector<Doubt> doubts = DoubtsOf(results);
  std::vector<Remark> remarks;
  remarks.reserve(means.size() + doubts.size() + 1);
  for (const Verdict* mean : means) remarks.push_back(RemarkOn(*mean));
  size_t notes = 0;
  for (const Doubt& doubt : doubts) {
    if (doubt.is_warning || ++notes <= max_notes) remarks.push_back(RemarkOn(doubt));
  }
  if (notes > max_notes) {
    remarks.push_back({fmt::format("and {}; perfstream-report shows them all",
                                   Count(notes - max_notes, "more note")),
                       Tone::kFaint});
  }
  if (Remark advice = UnsureAdvice(rows); !advice.text.empty())
    remarks.push_back(std::move(advice));
  return remarks;
}

}  // namespace perfstream
