#include "policy/writing.h"

#include <cmath>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "config/toml.h"
#include "model/units.h"

namespace perfstream {

std::string PolicyEntry(std::string_view kind, std::string_view test, std::string_view metric,
                        const Labels& machine) {
  std::string entry = fmt::format("[[{}]]\ntest = {}\n", kind, TomlString(GlobEscape(test)));
  if (!metric.empty()) entry += fmt::format("metric = {}\n", TomlString(GlobEscape(metric)));
  std::vector<std::string> labels;
  for (const Label& label : machine.all()) {
    const bool bare = label.key.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == label.key.npos;
    labels.push_back((bare ? label.key : TomlString(label.key)) + " = " +
                     TomlString(GlobEscape(label.value)));
  }
  if (!labels.empty()) entry += fmt::format("labels = {{ {} }}\n", Join(labels, ", "));
  return entry;
}

std::string PolicyQuantity(double value, std::string_view unit) {
  const BaseUnit readable = ReadableUnit(value, unit);
  if (const std::optional<double> factor = ConversionFactor(unit, readable.name)) {
    value *= *factor;
    unit = readable.name;
  }
  const double rounded = ParseNumber(fmt::format("{:.4g}", value)).value_or(value);
  const std::string number =
      std::abs(rounded) >= 1000 ? FormatRounded(rounded) : FormatExact(rounded);
  return unit.empty() ? number : TomlString(fmt::format("{} {}", number, unit));
}

}  // namespace perfstream
