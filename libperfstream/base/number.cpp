#include "base/number.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace perfstream {
namespace {

template <typename Number>
std::optional<Number> Parse(std::string_view text) {
  text = Trim(text);
  if (Consume(text, "+") && text.starts_with('-')) return std::nullopt;
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace

std::optional<double> ParseNumber(std::string_view text) { return Parse<double>(text); }

std::optional<int64_t> ParseInteger(std::string_view text) { return Parse<int64_t>(text); }

std::string FormatExact(double value) {
  return std::isnan(value) ? "nan" : fmt::format("{}", value);
}

std::string FormatRounded(double value, int digits) {
  const double size = std::abs(value);
  if (!std::isfinite(value) || size == 0) return FormatExact(size == 0 ? 0 : value);
  if (size < 1e-4 || size >= 1e15) return fmt::format("{:.{}g}", value, digits);
  if (value == std::round(value)) return fmt::format("{:.0f}", value);
  const double carried = size * (1 + 0.5 * std::pow(10, -digits));  // 9.999 rounds to 10.0
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(carried)));
  return fmt::format("{:.{}f}", value, std::max(decimals, 0));
}

std::string FormatChange(double percent) {
  if (percent == 0) return "0%";
  const double size = std::abs(percent);
  if (size >= 1e7) return fmt::format("{:+.2g}%", percent);
  return fmt::format("{:+.{}f}%", percent, size >= 100 ? 0 : size < 0.1 ? 2 : 1);
}

}  // namespace perfstream
