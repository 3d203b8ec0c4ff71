// Numbers as text, the same in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfstream {

// All of `text` but for surrounding space. Accepts a sign, and nan, inf and Infinity in any case.
std::optional<double> ParseNumber(std::string_view text);
std::optional<int64_t> ParseInteger(std::string_view text);

// The shortest text that reads back as the same number.
std::string FormatExact(double value);
// Rounded to `digits` significant digits, for people.
std::string FormatRounded(double value, int digits = 3);
// "+7.2%".
std::string FormatChange(double percent);

}  // namespace perfstream
