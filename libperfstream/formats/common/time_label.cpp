#include "formats/common/time_label.h"

#include <optional>

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {

std::string TimeLabel(std::string_view text) {
  if (Trim(text).empty()) return "";
  if (const std::optional<double> time = ParseTime(ReplaceAll(text, "/", "-"))) {
    return FormatTime(*time);
  }
  // From 1973 to 2286. A smaller number is some other count, and a larger one is not in seconds.
  const double seconds = ParseNumber(text).value_or(0);
  if (seconds >= 1e8 && seconds < 1e10) return FormatTime(seconds);
  throw Error("the time {} could be misread; write it as 2026-05-10T08:30:00Z", Quote(text));
}

std::string ToolTimeLabel(std::string_view text, std::string_view file, Doubts& doubts) {
  try {
    return TimeLabel(text);
  } catch (const Error&) {
    doubts.Note(
        fmt::format("{}: the date {} could be misread, and is left out; give it with "
                    "perfstream-label",
                    file, Quote(text)));
    return "";
  }
}

Labels WithValidTimes(const Labels& labels) {
  Labels valid = labels;
  for (const std::string_view key : {label::kTime, label::kCommitTime}) {
    const std::string_view text = labels.Get(key);
    if (!text.empty() && !ParseTime(text)) valid = valid.With(key, TimeLabel(text));
  }
  return valid;
}

}  // namespace perfstream
