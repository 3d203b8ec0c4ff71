#include "formats/common/metric_defaults.h"

#include <algorithm>
#include <initializer_list>

#include "base/error.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr size_t kMaxGuessesNamed = 5;

// "frameTime_ms" gives frame, time, ms.
std::vector<std::string> WordsOfName(std::string_view name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool hump =
        i > 1 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 2] >= 'a';
    if (hump) spaced += ' ';
    if (name[i] == '/') {
      spaced += " per ";
    } else {
      spaced += std::string_view("_-.:()[]").find(name[i]) == name.npos ? name[i] : ' ';
    }
  }
  const std::vector<std::string_view> words = Words(spaced);
  return {words.begin(), words.end()};
}

bool IsAnyOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, Lower(word)) != choices.end();
}

// The unit that ends a name, as in latency_us or items_per_second.
std::string UnitInName(std::string_view name) {
  const std::vector<std::string> words = WordsOfName(name);
  const size_t count = words.size();
  if (count == 0) return "";
  const std::string& last = words.back();
  if (count > 1 && Lower(words[count - 2]) == "per") {
    const std::string top = count > 2 ? words[count - 3] : "1";
    const std::string unit =
        (top == "bytes" ? "B" : top) + "/" + (IsAnyOf(last, {"second", "sec"}) ? "s" : last);
    return NaturalDirection(unit) ? unit : "";
  }
  if (IsAnyOf(last, {"ns", "us", "ms", "s", "fps"})) return Lower(last);
  if (IsAnyOf(last, {"sec", "secs", "seconds"})) return "s";
  if (IsAnyOf(last, {"bytes"})) return "B";
  const bool sized = last.size() > 1 && last.ends_with('B') && NaturalDirection(last);
  return sized ? last : "";
}

// The last word that tells decides: a frame_rate_error is an error.
std::optional<Better> DirectionInName(std::string_view name) {
  std::optional<Better> better;
  std::string before;
  for (const std::string& word : WordsOfName(name)) {
    if (IsAnyOf(word, {"fps", "framerate", "throughput", "bandwidth", "speedup", "speed", "score",
                       "qps", "rps", "tps", "iops", "flops", "gflops"}) ||
        (IsAnyOf(word, {"rate"}) && IsAnyOf(before, {"frame", "hit"}))) {
      better = Better::kHigher;
    } else if (IsAnyOf(word, {"time", "latency", "duration", "memory", "allocations", "allocs",
                              "size", "misses", "cycles", "instructions", "error", "errors"})) {
      better = Better::kLower;
    }
    before = word;
  }
  return better;
}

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
  Metric metric = Counter(test, std::move(name), std::move(unit), std::move(samples));
  if (metric.better != Better::kNeither || Direction(test, metric.name)) return metric;
  const std::string_view telling = metric.name == "value" ? test : metric.name;
  if (!otherwise) otherwise = DirectionInName(telling);
  if (!otherwise) otherwise = DirectionInName(metric.unit);
  if (!otherwise && guessed_.size() <= kMaxGuessesNamed) guessed_.insert(Quote(telling));
  metric.better = otherwise.value_or(Better::kLower);
  return metric;
}

Metric MetricDefaults::Counter(std::string_view test, std::string name, std::string unit,
                               std::vector<double> samples) {
  if (unit.empty()) unit = Unit(test, name).value_or(UnitInName(name));
  const Better better =
      Direction(test, name).value_or(NaturalDirection(unit).value_or(Better::kNeither));
  return {std::move(name), std::move(unit), better, std::move(samples)};
}

std::optional<std::string> MetricDefaults::Unit(std::string_view test, std::string_view metric) {
  return Find(units_, test, metric);
}

std::optional<Better> MetricDefaults::Direction(std::string_view test, std::string_view metric) {
  const std::optional<std::string> word = Find(directions_, test, metric);
  return word ? ParseBetter(*word) : std::nullopt;
}

void MetricDefaults::AddDoubts(Doubts& doubts) const {
  if (!guessed_.empty()) {
    std::vector<std::string> names(guessed_.begin(), guessed_.end());
    if (names.size() > kMaxGuessesNamed) names.back() = "others";
    doubts.Warn(
        fmt::format("taking lower as better for {}; settle it with --better NAME=lower|higher",
                    Join(names, ", ")));
  }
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
