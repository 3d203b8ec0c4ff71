// The metrics wanted from a trace. See ctf-to-subunit(1).
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/toml.h"
#include "model/result.h"

namespace perfstream {

struct EventPattern {
  std::string process;  // a name or a pid; empty for any
  std::string event;    // a glob
  std::vector<Label> where;
  std::string time_field;  // stands for the event's own time

  // By the whole name, or by what follows its provider.
  bool MatchesName(std::string_view name) const;
  std::string ToString() const;
};

// An event of a chain, and how it is found from the one before.
struct ChainStep {
  enum class Pick { kNext, kPrevious, kInOrder };

  EventPattern pattern;
  Pick pick = Pick::kNext;
  // These fields must equal those of the step before.
  std::vector<std::string> fields;
  std::vector<std::string> earlier_fields;
};

// From the first of one event to the last of another.
struct WindowRule {
  std::optional<EventPattern> from;
  std::optional<EventPattern> to;
  double from_offset = 0;  // seconds
  double to_offset = 0;
};

struct MetricRule {
  enum class Form { kChain, kInterval, kCount, kRate, kValue };

  Metric metric;  // without samples
  Form form = Form::kChain;
  std::vector<ChainStep> steps;  // only a chain has several
  std::string value_field;
  bool per_process = true;
  WindowRule window;
  std::vector<double> percentiles;
  bool direction_is_guessed = false;

  std::string PercentileName(double rank) const;  // "wait_p95"
};

struct TraceRules {
  std::string name;  // of the test
  std::vector<MetricRule> metrics;

  // A file of rules, or a scenario. Without a `name` it is named after the file.
  static TraceRules Load(const std::string& path);
  static TraceRules From(const TomlTable& file, const std::string& path);

  // Equal for rules that measure the same, however their files are laid out.
  std::string Canonical() const;
};

// The seconds in a value such as "50 ms", which may be negative.
std::optional<double> ReadSeconds(const TomlTable& table, std::string_view key);

}  // namespace perfstream
