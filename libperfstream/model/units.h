// Units. A metric keeps the unit that its tool gave; whoever compares or pools values converts.
// Known are time (ns to h), bytes (B, kB, KiB...), counts (ops, items...), ratios of those (ns/op,
// MB/s, fps) and %. Any other unit converts only to itself.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/result.h"

namespace perfstream {

struct BaseUnit {
  std::string name;  // "s", "B", "B/s"...
  double factor;     // multiply by this to get there
};
BaseUnit ToBaseUnit(std::string_view unit);

// What to multiply by, or nothing if the units do not convert.
std::optional<double> ConversionFactor(std::string_view from, std::string_view to);

// Such as "16.7 ms".
struct Quantity {
  double value = 0;
  std::string unit;

  static std::optional<Quantity> Parse(std::string_view text);
  // Nothing if the units do not convert. Without a unit of its own, it is in any.
  std::optional<double> In(std::string_view wanted) const;
};

// Higher for rates, lower for times and sizes, nothing for others.
std::optional<Better> NaturalDirection(std::string_view unit);

// With the unit's natural direction, else lower.
Metric MakeMetric(std::string name, std::string unit, std::vector<double> samples);

// The unit of the same kind in which `value` reads best, and the factor that leads to it.
BaseUnit ReadableUnit(double value, std::string_view unit);
// "1.25 ms" from 0.00125 and "s".
std::string FormatQuantity(double value, std::string_view unit);

}  // namespace perfstream
