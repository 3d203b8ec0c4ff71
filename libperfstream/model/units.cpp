#include "model/units.h"

#include <cmath>
#include <span>

#include "base/number.h"
#include "base/text.h"

namespace perfstream {
namespace {

struct UnitScale {
  std::string_view name;
  double factor;
};

constexpr UnitScale kTimes[] = {{"ps", 1e-12}, {"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
constexpr UnitScale kBinaryBytes[] = {
    {"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
constexpr UnitScale kDecimalBytes[] = {
    {"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}};
constexpr UnitScale kPrefixes[] = {{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}};

// In lower case, and without the s of a plural.
constexpr UnitScale kTimeWords[] = {
    {"ps", 1e-12},         {"ns", 1e-9}, {"nsec", 1e-9}, {"nanosecond", 1e-9},
    {"us", 1e-6},          {"µs", 1e-6}, {"μs", 1e-6},   {"usec", 1e-6},
    {"microsecond", 1e-6}, {"ms", 1e-3}, {"msec", 1e-3}, {"s", 1},
    {"millisecond", 1e-3}, {"sec", 1},   {"second", 1},  {"min", 60},
    {"minute", 60},        {"h", 3600},  {"hr", 3600},   {"hour", 3600}};
constexpr UnitScale kByteWords[] = {{"byte", 1},       {"kib", 0x1p10},   {"mib", 0x1p20},
                                    {"gib", 0x1p30},   {"tib", 0x1p40},   {"kilobyte", 1e3},
                                    {"megabyte", 1e6}, {"gigabyte", 1e9}, {"kbyte", 1e3}};

std::optional<double> Find(std::span<const UnitScale> scales, std::string_view name) {
  for (const UnitScale& scale : scales) {
    if (scale.name == name) return scale.factor;
  }
  return std::nullopt;
}

std::optional<double> FindWord(std::span<const UnitScale> scales, std::string_view lower) {
  const std::optional<double> exact = Find(scales, lower);
  if (exact || lower.size() < 4 || !lower.ends_with('s')) return exact;
  return Find(scales, lower.substr(0, lower.size() - 1));
}

std::optional<std::string_view> CountNoun(std::string_view lower) {
  if (lower.size() > 2 && lower.ends_with('s')) lower.remove_suffix(1);
  if (lower == "op" || lower == "operation" || lower == "iter" || lower == "iteration") return "op";
  for (const std::string_view noun : {"item", "frame", "pix", "elem", "req", "bit", "flop"}) {
    if (lower == noun) return noun;
  }
  return std::nullopt;
}

// A unit without a slash.
BaseUnit SimpleUnit(std::string_view unit) {
  const std::string lower = Lower(unit);
  if (const auto factor = FindWord(kTimeWords, lower)) return {"s", *factor};
  if (const auto factor = Find(kDecimalBytes, unit == "KB" ? "kB" : unit)) return {"B", *factor};
  if (const auto factor = FindWord(kByteWords, lower)) return {"B", *factor};
  if (const auto noun = CountNoun(lower)) return {std::string(*noun), 1};
  if (const auto factor = Find(kPrefixes, unit.substr(0, 1))) {
    if (const auto noun = CountNoun(lower.substr(1))) return {std::string(*noun), *factor};
  }
  return {std::string(unit), 1};
}

std::optional<BaseUnit> AbbreviatedRate(std::string_view unit) {
  const std::optional<double> prefix = Find(kPrefixes, unit.substr(0, 1));
  const std::string lower = Lower(unit.substr(prefix ? 1 : 0));
  if (lower == "fps") return BaseUnit{"fps", prefix.value_or(1)};
  if (lower == "hz") return BaseUnit{"Hz", prefix.value_or(1)};
  if (unit.ends_with("bps") && lower == "bps") return BaseUnit{"bits/s", prefix.value_or(1)};
  return std::nullopt;
}

std::string_view Numerator(std::string_view unit) { return unit.substr(0, unit.find('/')); }

// A time per operation is a time, whether or not the tool says so.
std::string_view Kind(const BaseUnit& base) {
  std::string_view name = base.name;
  if (name.ends_with("/op")) name.remove_suffix(3);
  return name;
}

}  // namespace

BaseUnit ToBaseUnit(std::string_view unit) {
  unit = Trim(unit);
  if (const std::optional<BaseUnit> rate = AbbreviatedRate(unit)) return *rate;
  const size_t slash = unit.find('/');
  BaseUnit top = SimpleUnit(Trim(Numerator(unit)));
  if (CountNoun(top.name) == top.name) top.name += 's';
  if (slash == unit.npos) return top;
  const BaseUnit bottom = SimpleUnit(Trim(unit.substr(slash + 1)));
  const std::string name = top.name + "/" + bottom.name;
  return {name == "frames/s" ? "fps" : name, top.factor / bottom.factor};
}

std::optional<double> ConversionFactor(std::string_view from, std::string_view to) {
  if (from == to) return 1;
  const BaseUnit source = ToBaseUnit(from);
  const BaseUnit target = ToBaseUnit(to);
  if (Kind(source) != Kind(target)) return std::nullopt;
  // So that 1e-3 / 1e-6 is 1000 exactly.
  const double factor = source.factor / target.factor;
  if (factor >= 1)
    return std::abs(factor / std::round(factor) - 1) < 1e-12 ? std::round(factor) : factor;
  return factor;
}

std::optional<Quantity> Quantity::Parse(std::string_view text) {
  text = Trim(text);
  // The longest start that is a number, so that the e of "5 elems" goes with the unit.
  for (size_t end = std::min(text.find_first_not_of("0123456789+-.eE"), text.size()); end > 0;
       --end) {
    const std::optional<double> value = ParseNumber(text.substr(0, end));
    const std::string unit(Trim(ReplaceAll(text.substr(end), "\u00a0", " ")));
    if (value && !unit.starts_with(',')) return Quantity{*value, unit};
    if (value) break;
  }
  return std::nullopt;
}

std::optional<double> Quantity::In(std::string_view wanted) const {
  const std::optional<double> factor = unit.empty() ? 1 : ConversionFactor(unit, wanted);
  return factor ? std::optional(value * *factor) : std::nullopt;
}

BaseUnit ReadableUnit(double value, std::string_view unit) {
  const BaseUnit base = ToBaseUnit(unit);
  const std::string_view top = Numerator(base.name);
  const std::string rest = base.name.substr(top.size());
  const double size = std::abs(value) * base.factor * 1.0005;  // 999.9 would print as 1000
  if (!std::isfinite(size) || size == 0) return {std::string(unit), 1};
  if (top != "s" && top != "B") {
    const double prefix = size >= 1e9 ? 1e9 : size >= 1e6 ? 1e6 : 1;
    if (prefix == 1) return {base.name, base.factor};
    return {std::string(prefix == 1e9 ? "G" : "M") + (base.name.empty() ? "" : " ") + base.name,
            base.factor / prefix};
  }
  std::span<const UnitScale> scales = kTimes;
  if (top == "B") {
    const bool decimal =
        rest == "/s" ? unit.find("iB") == unit.npos : std::fmod(base.factor, 1000) == 0;
    scales = decimal ? std::span<const UnitScale>(kDecimalBytes) : kBinaryBytes;
  }
  UnitScale best = scales[0];
  for (const UnitScale& scale : scales) {
    if (size >= scale.factor) best = scale;
  }
  return {std::string(best.name) + rest, base.factor / best.factor};
}

std::string FormatQuantity(double value, std::string_view unit) {
  const BaseUnit readable = ReadableUnit(value, unit);
  const std::string number = FormatRounded(value * readable.factor);
  return readable.name.empty() ? number : number + " " + readable.name;
}

}  // namespace perfstream
