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

std::optional<Quantity> ReadQuantity(const TomlTable& table, std::string_view key) {
  const std::optional<std::string> text = table.Text(key);
  std::optional<Quantity> quantity = text ? Quantity::Parse(*text) : std::nullopt;
  if (quantity || !text) return quantity;
  throw table.ErrorAt(
      key, fmt::format("{} must be a number, or a quantity such as \"16.7 ms\", not {}", Quote(key),
                       Quote(*text)));
}

std::vector<Statistic> ReadStatistics(const TomlTable& table) {
  std::vector<Statistic> statistics;
  for (const std::string& word : table.Texts("statistic")) {
    const std::optional<Statistic> statistic = Statistic::Parse(word);
    if (!statistic) {
      throw table.ErrorAt(
          "statistic",
          R"('statistic' must be "median", "mean", "min", "max" or a percentile such as "p95", not )" +
              Quote(word));
    }
    if (std::ranges::count(statistics, statistic->Name(), &Statistic::Name) == 0)
      statistics.push_back(*statistic);
  }
  return statistics;
}

std::optional<Grade> ReadGrade(const TomlTable& table, std::string_view key) {
  return table.Choice<Grade>(key, {"pass", "warn", "fail"});
}

Subject ReadSubject(const TomlTable& table) {
  Subject subject{table.Texts("test"), table.Texts("metric"), {}, table.Where()};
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
  Policy::Rule rule{.subject = ReadSubject(table),
                    .warn = ReadPercent(table, "warn"),
                    .fail = ReadPercent(table, "fail"),
                    .floor = ReadQuantity(table, "floor"),
                    .missing = ReadGrade(table, "missing"),
                    .unsure = ReadGrade(table, "unsure"),
                    .noisy = ReadGrade(table, "noisy"),
                    .gate = table.Boolean("gate"),
                    .allow_zero = table.Boolean("allow_zero"),
                    .statistics = ReadStatistics(table),
                    .min = ReadQuantity(table, "min"),
                    .max = ReadQuantity(table, "max"),
                    .max_growth = table.Number("max_growth")};
  if (rule.floor && rule.floor->value < 0)
    throw table.ErrorAt("floor", "'floor' must not be negative");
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
  limits.unsure = rule.unsure.value_or(limits.unsure);
  limits.noisy = rule.noisy.value_or(limits.noisy);
  limits.allow_zero = rule.allow_zero.value_or(limits.allow_zero);
  if (rule.floor) limits.floor = rule.floor;
  if (!rule.statistics.empty()) {
    limits.statistic = rule.statistics[0];
    limits.further_statistics.assign(rule.statistics.begin() + 1, rule.statistics.end());
  }
  if (rule.gate) limits.gate = rule.gate;
  // Taking a metric out of the gate also ends the budgets that earlier rules gave it.
  if (rule.gate == false) {
    if (limits.min) limits.min->names_metric = false;
    if (limits.max) limits.max->names_metric = false;
    limits.growth_names_metric = false;
  }
  const bool named = rule.subject.NamesMetric();
  if (rule.min) limits.min = {*rule.min, named};
  if (rule.max) limits.max = {*rule.max, named};
  if (rule.max_growth) {
    limits.max_growth = rule.max_growth;
    limits.growth_names_metric = named;
  }
}

}  // namespace

Policy Policy::Load(const std::string& path) { return From(TomlTable::Load(path)); }

Policy Policy::From(const TomlTable& file) {
  file.AllowOnly({"warn", "fail", "floor", "missing", "unsure", "noisy", "statistic", "overall",
                  "match", "repositories", "rule", "accept", "renamed", "removed"});
  Policy policy;
  Apply(ReadRule(file), policy.defaults);
  if (file.Has("match")) policy.machine.match = file.Texts("match");
  policy.repository.aliases = file.Texts("repositories");
  if (const std::optional<TomlTable> table = file.Table("overall")) {
    table->AllowOnly({"warn", "fail", "unsure"});
    Limits& limits = policy.overall.emplace(Limits{.unsure = policy.defaults.unsure});
    Apply(ReadRule(*table), limits);
    limits.warn = std::min(limits.warn, limits.fail);
  }
  for (const TomlTable& table : file.Tables("rule")) {
    table.AllowOnly({"test", "metric", "labels", "warn", "fail", "floor", "missing", "unsure",
                     "noisy", "gate", "allow_zero", "statistic", "min", "max", "max_growth"});
    policy.rules.push_back(ReadRule(table));
  }
  for (const TomlTable& table : file.Tables("accept")) policy.accepts.push_back(ReadAccept(table));
  for (const TomlTable& table : file.Tables("renamed")) {
    table.AllowOnly({"from", "to"});
    const std::string from = table.RequiredString("from");
    policy.renames.emplace(
        from, Rename{policy.renames.size(), table.RequiredString("to"), table.Where()});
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

Limits Policy::LimitsOfFurther(Statistic statistic, const MetricId& id,
                               std::string_view metric) const {
  Limits limits = LimitsFor(id.test, metric, id.labels, id.former_test);
  limits.min = limits.max = std::nullopt;
  for (const Rule* rule : rules.For(id)) {
    if (!rule->subject.Matches({id.test, metric, id.labels, id.former_test})) Apply(*rule, limits);
  }
  limits.statistic = statistic;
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
