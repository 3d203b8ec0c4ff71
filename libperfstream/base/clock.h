// Time, as seconds.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfstream {

double Now();           // since 1970
double MonotonicNow();  // for durations

// "2026-05-10T08:30:00Z", the form of every time in a label.
std::string FormatTime(double seconds);

// ISO 8601: a date, then optionally a time, a fraction and a zone. Without a zone it is UTC.
std::optional<double> ParseTime(std::string_view text);

}  // namespace perfstream
