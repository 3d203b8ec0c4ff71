#include "formats/common/metric_defaults.h"

#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace perfstream {
namespace {

constexpr size_t kMaxGuessesNamed = 5;
// This keeps the memory flat, whatever the input's length.
constexpr size_t kMaxRemembered = 20000;

}  // namespace

MetricDefaults::MetricDefaults(const std::vector<std::string>& units,
                               const std::vector<std::string>& directions)
    : units_(Parse(units)), directions_(Parse(directions)) {
  for (const Option& one : directions_) {
    if (!ParseBetter(one.value)) {
      throw Error("--better takes lower, higher or neither, not {}", Quote(one.value));
    }
  }
}

Metric MetricDefaults::Measurement(std::string_view test, std::string name, std::string unit,
                                   std::vector<double> samples, std::optional<Better> otherwise) {
  if (unit.empty()) unit = Unit(test, name).value_or(Infer(name, "").unit_in_name);
  std::optional<Better> better = Direction(test, name);
  if (!better && !Infer(name, unit).natural) better = otherwise;
  const std::string_view telling = name == "value" ? test : name;
  if (!better) better = Guess(telling, Infer(telling, unit).direction);
  return {std::move(name), std::move(unit), *better, std::move(samples)};
}

Metric MetricDefaults::Counter(std::string_view test, std::string name, std::string unit,
                               std::vector<double> samples) {
  if (unit.empty()) unit = Unit(test, name).value_or(Infer(name, "").unit_in_name);
  std::optional<Better> better = Direction(test, name);
  const Inferred& inferred = Infer(name, unit);
  if (!better && inferred.natural) better = Guess(name, inferred.direction);
  return {std::move(name), std::move(unit), better.value_or(Better::kNeither), std::move(samples)};
}

Metric MetricDefaults::Plain(std::string_view test, std::string_view name, std::string unit,
                             std::optional<Better> stated) {
  Metric metric{.name = std::string(name.empty() ? "time" : name), .unit = std::move(unit)};
  if (metric.unit.empty()) metric.unit = Unit(test, metric.name).value_or("");
  const Inferred& inferred = Infer(metric.unit.empty() ? metric.name : name, metric.unit);
  InferredDirection direction = inferred.direction;
  if (!inferred.natural && direction.better != Better::kLower) direction = {};
  const std::optional<Better> given = stated ? stated : Direction(test, metric.name);
  metric.better = given ? *given : Guess(name.empty() ? test : name, direction);
  if (stated && stated != Better::kNeither && inferred.natural && !direction.guessed &&
      stated != direction.better) {
    contradictions_.Note(fmt::format("{} is said to be better {}, which is unusual for the unit {}",
                                     Quote(metric.name), Name(*stated), Quote(metric.unit)));
  }
  const uint64_t key = StableHash(metric.name, StableHash(test));
  if (first_directions_.size() < kMaxRemembered) first_directions_.try_emplace(key, metric.better);
  const auto first = first_directions_.find(key);
  if (first != first_directions_.end() && first->second != metric.better) {
    contradictions_.Warn(
        fmt::format("the input says both that {} and that {} is better for {} of {}",
                    Name(first->second), Name(metric.better), Quote(metric.name), Quote(test)));
  }
  return metric;
}

const MetricDefaults::Inferred& MetricDefaults::Infer(std::string_view name,
                                                      std::string_view unit) {
  if (inferred_.size() > kMaxRemembered) inferred_.clear();
  const auto [place, added] = inferred_.try_emplace(std::string(name).append(1, '\0').append(unit));
  if (added) place->second = {UnitInName(name), NaturalDirection(unit), DirectionOf(name, unit)};
  return place->second;
}

Better MetricDefaults::Guess(std::string_view name, InferredDirection direction) {
  std::set<std::string>& names = guessed_[direction.better == Better::kHigher ? 1 : 0];
  if (direction.guessed && names.size() <= kMaxGuessesNamed) names.insert(Quote(name));
  return direction.better;
}

std::optional<std::string> MetricDefaults::Unit(std::string_view test, std::string_view metric) {
  return Find(units_, test, metric);
}

std::optional<Better> MetricDefaults::Direction(std::string_view test, std::string_view metric) {
  const std::optional<std::string> word = Find(directions_, test, metric);
  return word ? ParseBetter(*word) : std::nullopt;
}

void MetricDefaults::AddDoubts(Doubts& doubts) const {
  for (const Better better : {Better::kLower, Better::kHigher}) {
    const std::set<std::string>& guessed = guessed_[better == Better::kHigher ? 1 : 0];
    std::vector<std::string> names(guessed.begin(), guessed.end());
    if (names.size() > kMaxGuessesNamed) names.back() = "others";
    if (names.empty()) continue;
    doubts.Warn(fmt::format("taking {} as better for {}; settle it with --better NAME=lower|higher",
                            Name(better), Join(names, ", ")));
  }
  for (const Doubt& contradiction : contradictions_.all()) doubts.Add(contradiction);
  for (const auto& [option, given] : {std::pair("unit", &units_), {"better", &directions_}}) {
    for (const Option& one : *given) {
      if (one.used) continue;
      doubts.Warn(
          fmt::format("--{} {}={} matched no figure that lacks one", option, one.glob, one.value));
    }
  }
}

std::vector<MetricDefaults::Option> MetricDefaults::Parse(const std::vector<std::string>& options) {
  std::vector<Option> given;
  for (const std::string& option : options) {
    // A test's id may hold an equals sign, but a unit does not.
    const size_t equals = option.rfind('=');
    given.push_back(equals == option.npos
                        ? Option{"*", option}
                        : Option{option.substr(0, equals), option.substr(equals + 1)});
  }
  return given;
}

std::optional<std::string> MetricDefaults::Find(std::vector<Option>& given, std::string_view test,
                                                std::string_view metric) {
  std::optional<std::string> value;
  for (Option& one : given) {
    if (!GlobMatches(one.glob, metric) && !GlobMatches(one.glob, test)) continue;
    one.used = true;
    value = one.value;
  }
  return value;
}

}  // namespace perfstream
