#include "formats/log_figure.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {
namespace {

constexpr std::string_view kDigits = "0123456789";

// 1:02:03.5, 2:03.5, 1h2m3.5s or 2m3.5s.
std::optional<double> ParseDuration(std::string_view text) {
  double minutes = 0;
  const auto take = [&](char end, double factor) {
    const size_t at = text.find_first_not_of(kDigits);
    if (at == 0 || at == std::string_view::npos || text[at] != end) return false;
    minutes = minutes * factor + ParseNumber(text.substr(0, at)).value_or(0);
    text.remove_prefix(at + 1);
    return true;
  };
  if (take(':', 0)) {
    take(':', 60);
  } else {
    take('h', 0);
    if (!take('m', 60) || !text.ends_with('s')) return std::nullopt;
    text.remove_suffix(1);
  }
  const std::optional<double> seconds = ParseNumber(ReplaceAll(text, ",", "."));
  if (!seconds || !(*seconds >= 0 && *seconds <= 60)) return std::nullopt;
  return minutes * 60 + *seconds;
}

// For a number that has a comma, or several points.
DecimalMark GuessMark(std::string_view text) {
  const size_t last = text.find_last_of(".,");
  if (last == std::string_view::npos) return DecimalMark::kNone;
  if (text.find(text[last]) != last) return DecimalMark::kNone;
  if (text[last] == '.') return DecimalMark::kPoint;
  const size_t first = text.find_first_of(kDigits);
  const bool could_group = text.size() == last + 4 && first < last && last - first <= 3 &&
                           text[first] != '0' && text.find('.') == std::string_view::npos;
  if (could_group) {
    throw Error(
        "the comma in {} could group digits or start a fraction; say which with "
        "decimal = \".\" or decimal = \",\" in a file of rules",
        Quote(text));
  }
  return DecimalMark::kComma;
}

std::optional<double> ParseGrouped(std::string_view text, DecimalMark mark) {
  std::string marked(text);
  for (const std::string_view space : {"\u202f", "\u00a0", "\u2019", " ", "_"}) {
    marked = ReplaceAll(marked, space, "'");
  }
  if (marked.find_first_not_of("+-0123456789.,'eE") != std::string::npos) return std::nullopt;
  if (mark == DecimalMark::kUnknown) mark = GuessMark(marked);
  const char decimal = mark == DecimalMark::kPoint ? '.' : mark == DecimalMark::kComma ? ',' : '\0';
  const size_t fraction = std::min(marked.find(decimal), marked.size());
  std::string plain;
  for (size_t at = 0; at < fraction; ++at) {
    if (std::string_view(".,'").find(marked[at]) == std::string_view::npos) {
      plain += marked[at];
    } else if (std::min(marked.find_first_not_of(kDigits, at + 1), marked.size()) != at + 4) {
      return std::nullopt;  // a group has three digits
    }
  }
  if (fraction < marked.size()) plain += "." + marked.substr(fraction + 1);
  return ParseNumber(plain);
}

}  // namespace

std::optional<LogFigure> ParseLogFigure(std::string_view text, DecimalMark mark) {
  text = Trim(text);
  const bool point_is_decimal = mark == DecimalMark::kUnknown || mark == DecimalMark::kPoint;
  if (point_is_decimal || text.find('.') == std::string_view::npos) {
    if (const std::optional<double> plain = ParseNumber(text)) return LogFigure{*plain};
  }
  if (const std::optional<double> seconds = ParseDuration(text)) return LogFigure{*seconds, true};
  if (const std::optional<double> grouped = ParseGrouped(text, mark)) return LogFigure{*grouped};
  return std::nullopt;
}

}  // namespace perfstream
