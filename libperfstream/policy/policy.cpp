#include "policy/policy.h"

#include <algorithm>
#include <cmath>

#include "base/number.h"
#include "base/text.h"
#include "config/toml.h"

namespace perfstream {
namespace {

std::optional<double> ReadPercent(const TomlTable& table, std::string_view key) {
  const std::optional<double> percent = table.Number(key);
  if (percent && *percent < 0) throw table.ErrorAt(key, Quote(key) + " must not be negative");
  return percent;
}

template <typename Value>
std::optional<Value> ReadWord(const TomlTable& table, std::string_view key,
                              std::optional<Value> (*parse)(std::string_view),
                              std::string_view choices) {
  const std::optional<std::string> word = table.Text(key);
  if (!word) return std::nullopt;
  if (std::optional<Value> value = parse(*word)) return value;
  throw table.ErrorAt(key, fmt::format("{} must be {}, not {}", Quote(key), choices, Quote(*word)));
}

std::optional<Quantity> ReadQuantity(const TomlTable& table, std::string_view key) {
  return ReadWord(table, key, Quantity::Parse, "a number, or a quantity such as \"16.7 ms\"");
}

Subject ReadSubject(const TomlTable& table) {
  Subject subject{table.Texts("test"), table.Texts("metric")};
  const std::optional<TomlTable> labels = table.Table("labels");
  for (const std::string& key : labels ? labels->Keys() : std::vector<std::string>()) {
    for (const std::string& value : labels->Texts(key)) subject.labels.push_back({key, value});
  }
  return subject;
}

Subject ReadSubjectWithTest(const TomlTable& table) {
  Subject subject = ReadSubject(table);
  if (subject.tests.empty()) throw table.ErrorAt("test", "'test' is missing");
  return subject;
}

Policy::Rule ReadRule(const TomlTable& table) {
  Policy::Rule rule{
      .subject = ReadSubject(table),
      .warn = ReadPercent(table, "warn"),
      .fail = ReadPercent(table, "fail"),
      .missing = table.Choice<Grade>("missing", {"pass", "warn", "fail"}),
      .gate = table.Boolean("gate"),
      .statistic = ReadWord(table, "statistic", Statistic::Parse,
                            R"("median", "mean", "min", "max" or a percentile such as "p95")"),
      .min = ReadQuantity(table, "min"),
      .max = ReadQuantity(table, "max")};
  if (rule.warn && rule.fail && *rule.warn > *rule.fail) {
    throw table.ErrorAt("warn", "'warn' must not be more than 'fail'");
  }
  return rule;
}

Policy::Accept ReadAccept(const TomlTable& table) {
  table.AllowOnly({"test", "metric", "labels", "up_to", "from", "reason"});
  const std::optional<double> up_to = ReadPercent(table, "up_to");
  if (!up_to) throw table.ErrorAt("up_to", "'up_to' is missing: how many percent are accepted?");
  return {ReadSubjectWithTest(table), *up_to, table.RequiredString("reason"),
          ReadQuantity(table, "from")};
}

void Apply(const Policy::Rule& rule, Limits& limits) {
  limits.warn = rule.warn.value_or(limits.warn);
  limits.fail = rule.fail.value_or(limits.fail);
  limits.missing = rule.missing.value_or(limits.missing);
  limits.statistic = rule.statistic.value_or(limits.statistic);
  if (rule.gate) limits.gate = rule.gate;
  if (rule.min) limits.min = rule.min;
  if (rule.max) limits.max = rule.max;
}

}  // namespace

Policy Policy::Load(const std::string& path) { return From(TomlTable::Load(path)); }

Policy Policy::From(const TomlTable& file) {
  file.AllowOnly({"warn", "fail", "missing", "statistic", "match", "repositories", "rule", "accept",
                  "renamed", "removed"});
  Policy policy;
  Apply(ReadRule(file), policy.defaults);
  if (file.Has("match")) policy.machine.match = file.Texts("match");
  policy.repository.aliases = file.Texts("repositories");
  for (const TomlTable& table : file.Tables("rule")) {
    table.AllowOnly(
        {"test", "metric", "labels", "warn", "fail", "missing", "gate", "statistic", "min", "max"});
    policy.rules.push_back(ReadRule(table));
  }
  for (const TomlTable& table : file.Tables("accept")) policy.accepts.push_back(ReadAccept(table));
  for (const TomlTable& table : file.Tables("renamed")) {
    table.AllowOnly({"from", "to"});
    const std::string from = table.RequiredString("from");
    policy.renames.emplace(from, Rename{policy.renames.size(), table.RequiredString("to")});
  }
  for (const TomlTable& table : file.Tables("removed")) {
    table.AllowOnly({"test", "metric", "labels", "reason"});
    policy.removed.push_back({ReadSubjectWithTest(table)});
  }
  return policy;
}

Limits Policy::LimitsFor(std::string_view test, std::string_view metric, const Labels& labels,
                         std::string_view former_test) const {
  Limits limits = defaults;
  for (const Rule* rule : rules.For({test, metric, labels, former_test})) Apply(*rule, limits);
  limits.warn = std::min(limits.warn, limits.fail);
  return limits;
}

std::string Policy::CurrentName(std::string test) const {
  for (size_t done = 0; !renames.empty();) {
    // A rename names the whole id, or what stands before one of its parentheses.
    const std::pair<const std::string, Rename>* next = nullptr;
    for (size_t end = 1; end <= test.size(); ++end) {
      if (end < test.size() && test[end] != '(') continue;
      const auto [first, last] = renames.equal_range(std::string_view(test).substr(0, end));
      for (auto one = first; one != last; ++one) {
        const size_t number = one->second.number;
        if (number >= done && (!next || number < next->second.number)) next = &*one;
      }
    }
    if (!next) break;
    test.replace(0, next->first.size(), next->second.to);
    done = next->second.number + 1;
  }
  return test;
}

}  // namespace perfstream
