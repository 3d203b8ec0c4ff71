#include "report/wording.h"

#include <algorithm>

#include "base/error.h"

namespace perfstream {

Grade WorstGrade(const std::vector<Row>& rows) {
  Grade worst = Grade::kPass;
  for (const Row& row : rows) worst = std::max(worst, row.grade());
  return worst;
}

bool AnyVerdict(const std::vector<Row>& rows) {
  return std::any_of(rows.begin(), rows.end(), [](const Row& row) { return row.verdict; });
}

bool IsNotable(const Row& row) {
  if (row.grade() != Grade::kPass) return true;
  return row.verdict != nullptr &&
         (row.verdict->finding == Finding::kImproved || row.verdict->finding == Finding::kAccepted);
}

bool NeedsReason(const Row& row) {
  const std::string_view word = row.word();
  return !word.empty() && word != "pass" && word != "improved" && word != "new";
}

std::string Clip(std::string_view text, size_t bytes) {
  constexpr std::string_view kEllipsis = "…";
  if (text.size() <= bytes) return std::string(text);
  const auto within_character = [&](size_t at) { return (text[at] & 0xC0) == 0x80; };
  size_t head = (bytes - kEllipsis.size()) / 2;
  size_t tail = text.size() - head;
  while (head > 0 && within_character(head)) --head;
  while (tail < text.size() && within_character(tail)) ++tail;
  return fmt::format("{}{}{}", text.substr(0, head), kEllipsis, text.substr(tail));
}

}  // namespace perfstream
