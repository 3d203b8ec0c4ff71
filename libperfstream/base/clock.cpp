#include "base/clock.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "base/text.h"

namespace perfstream {
namespace {

double Seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

bool TakeDigits(std::string_view& text, size_t count, int most, int& value) {
  if (text.size() < count) return false;
  value = 0;
  for (const char c : text.substr(0, count)) {
    if (c < '0' || c > '9') return false;
    value = value * 10 + (c - '0');
  }
  text.remove_prefix(count);
  return value <= most;
}

double TakeFraction(std::string_view& text) {
  double fraction = 0;
  if (!Consume(text, ".") && !Consume(text, ",")) return fraction;
  double place = 1;
  for (int digit = 0; TakeDigits(text, 1, 9, digit);) fraction += digit * (place /= 10);
  return fraction;
}

// Seconds east of UTC.
std::optional<int> ParseZone(std::string_view text) {
  if (text.empty() || text == "Z" || text == "z" || text == "UTC") return 0;
  const int sign = Consume(text, "+") ? 1 : Consume(text, "-") ? -1 : 0;
  int hours = 0;
  int minutes = 0;
  if (sign == 0 || !TakeDigits(text, 2, 23, hours)) return std::nullopt;
  Consume(text, ":");
  if (!text.empty() && (!TakeDigits(text, 2, 59, minutes) || !text.empty())) return std::nullopt;
  return sign * (hours * 3600 + minutes * 60);
}

}  // namespace

double Now() { return Seconds(CLOCK_REALTIME); }

double MonotonicNow() { return Seconds(CLOCK_MONOTONIC); }

std::string FormatTime(double seconds) {
  constexpr double kEndOfYear9999 = 253402300799;
  const auto whole = static_cast<time_t>(
      std::isnan(seconds) ? 0 : std::clamp(std::floor(seconds), -62135596800.0, kEndOfYear9999));
  tm utc{};
  gmtime_r(&whole, &utc);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", utc.tm_year + 1900, utc.tm_mon + 1,
                     utc.tm_mday, utc.tm_hour, utc.tm_min, utc.tm_sec);
}

std::optional<double> ParseTime(std::string_view text) {
  text = Trim(text);
  tm utc{};
  if (!TakeDigits(text, 4, 9999, utc.tm_year) || !Consume(text, "-") ||
      !TakeDigits(text, 2, 12, utc.tm_mon) || !Consume(text, "-") ||
      !TakeDigits(text, 2, 31, utc.tm_mday)) {
    return std::nullopt;
  }
  double fraction = 0;
  if (Consume(text, "T") || Consume(text, " ")) {
    if (!TakeDigits(text, 2, 23, utc.tm_hour) || !Consume(text, ":") ||
        !TakeDigits(text, 2, 59, utc.tm_min) ||
        (Consume(text, ":") && !TakeDigits(text, 2, 60, utc.tm_sec))) {
      return std::nullopt;
    }
    fraction = TakeFraction(text);
  }
  const std::optional<int> zone = ParseZone(Trim(text));
  utc.tm_year -= 1900;
  const int month = --utc.tm_mon;
  const time_t whole = timegm(&utc);
  if (!zone || utc.tm_mon != month) return std::nullopt;  // timegm carries 31 April into May.
  return static_cast<double>(whole - *zone) + fraction;
}

}  // namespace perfstream
