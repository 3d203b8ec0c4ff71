#include "trace/rules.h"

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

using Form = MetricRule::Form;

constexpr double kMaxSeconds = 1e6;

EventPattern NamedPattern(const TomlTable& table, std::string_view key) {
  const std::string text = table.RequiredString(key);
  const size_t slash = text.find('/');
  EventPattern pattern{.event = text};
  if (slash != std::string::npos) pattern = {text.substr(0, slash), text.substr(slash + 1)};
  if (pattern.event.empty()) throw table.ErrorAt(key, "expected EVENT or PROCESS/EVENT");
  return pattern;
}

EventPattern DetailedPattern(const TomlTable& table) {
  EventPattern pattern = NamedPattern(table, "event");
  pattern.time_field = table.String("time").value_or("");
  if (const auto where = table.Table("where")) {
    for (const std::string& field : where->Keys()) {
      pattern.where.push_back({field, where->Text(field).value_or("")});
    }
  }
  return pattern;
}

EventPattern ReadPattern(const TomlTable& table, std::string_view key) {
  if (!table.IsTable(key)) return NamedPattern(table, key);
  const TomlTable details = *table.Table(key);
  details.AllowOnly({"event", "where", "time"});
  return DetailedPattern(details);
}

void ReadLink(const TomlTable& table, ChainStep& step) {
  if (!table.IsTable("by")) {
    step.fields = step.earlier_fields = table.Texts("by");
    return;
  }
  const TomlTable by = *table.Table("by");
  step.fields = by.Keys();
  for (const std::string& field : step.fields) {
    step.earlier_fields.push_back(by.RequiredString(field));
  }
}

std::vector<ChainStep> ReadChain(const TomlTable& table) {
  std::vector<ChainStep> steps;
  for (const TomlTable& entry : table.Tables("chain")) {
    entry.AllowOnly({"event", "where", "time", "by", "pick"});
    if (steps.empty() && (entry.Has("by") || entry.Has("pick"))) {
      throw entry.ErrorAt("event", "the first event of a chain takes neither 'by' nor 'pick'");
    }
    ChainStep& step = steps.emplace_back(ChainStep{DetailedPattern(entry)});
    step.pick =
        entry.Choice<ChainStep::Pick>("pick", {"next", "previous", "in_order"}).value_or(step.pick);
    ReadLink(entry, step);
  }
  if (steps.size() < 2) throw table.ErrorAt("chain", "a chain needs at least two events");
  return steps;
}

WindowRule ReadWindow(const TomlTable& parent, const WindowRule& otherwise) {
  const auto table = parent.Table("window");
  if (!table) return otherwise;
  table->AllowOnly({"from", "to", "from_offset", "to_offset"});
  WindowRule window{.from_offset = ReadSeconds(*table, "from_offset").value_or(0),
                    .to_offset = ReadSeconds(*table, "to_offset").value_or(0)};
  if (table->Has("from")) window.from = ReadPattern(*table, "from");
  if (table->Has("to")) window.to = ReadPattern(*table, "to");
  return window;
}

std::vector<double> ReadPercentiles(const TomlTable& table, const std::vector<double>& otherwise) {
  if (!table.Has("percentiles")) return otherwise;
  std::vector<double> ranks;
  for (const std::string& text : table.Texts("percentiles")) {
    const double rank = ParseNumber(text).value_or(-1);
    if (!(rank >= 0 && rank <= 100) || std::count(ranks.begin(), ranks.end(), rank) > 0) {
      throw table.ErrorAt("percentiles", "percentiles are different numbers from 0 to 100");
    }
    ranks.push_back(rank);
  }
  return ranks;
}

struct FormSyntax {
  std::string key;
  Form form;
  std::string unit;
  std::vector<std::string> more_keys;
};

// Also refuses the keys that this form has no use for.
FormSyntax FormOf(const TomlTable& table) {
  const FormSyntax forms[] = {
      {"from", Form::kChain, "ms", {"to", "by", "per_process", "percentiles", "unit"}},
      {"chain", Form::kChain, "ms", {"per_process", "percentiles", "unit"}},
      {"interval", Form::kInterval, "ms", {"by", "per_process", "percentiles", "unit"}},
      {"count", Form::kCount, "events", {}},
      {"rate", Form::kRate, "events/s", {}},
      {"value", Form::kValue, "", {"field", "percentiles", "unit"}}};
  for (const FormSyntax& syntax : forms) {
    if (!table.Has(syntax.key)) continue;
    std::vector<std::string> keys = syntax.more_keys;
    keys.insert(keys.end(), {syntax.key, "better", "window"});
    table.AllowOnly(keys);
    return syntax;
  }
  table.AllowOnly({"from", "to", "chain", "interval", "count", "rate", "value", "field", "by",
                   "per_process", "percentiles", "unit", "better", "window"});
  throw table.ErrorAt("from",
                      "a metric needs 'from', 'chain', 'interval', 'count', 'rate' or 'value'");
}

std::vector<ChainStep> ReadSteps(const TomlTable& table, const std::string& key) {
  if (key == "chain") return ReadChain(table);
  std::vector<ChainStep> steps = {{ReadPattern(table, key)}};
  if (key == "from") {
    ReadLink(table,
             steps.emplace_back(ChainStep{ReadPattern(table, "to"), ChainStep::Pick::kInOrder}));
  } else {
    steps[0].fields = table.Texts("by");
  }
  return steps;
}

MetricRule ReadMetric(const std::string& name, const TomlTable& table, MetricRule rule) {
  const FormSyntax syntax = FormOf(table);
  rule.form = syntax.form;
  rule.steps = ReadSteps(table, syntax.key);
  rule.per_process = table.Boolean("per_process").value_or(true);
  rule.window = ReadWindow(table, rule.window);
  rule.percentiles = ReadPercentiles(table, rule.percentiles);
  if (rule.form == Form::kCount || rule.form == Form::kRate) rule.percentiles.clear();
  if (rule.form == Form::kValue) rule.value_field = table.RequiredString("field");

  rule.metric = MakeMetric(name, table.String("unit").value_or(syntax.unit), {});
  if (syntax.unit == "ms" && !ConversionFactor("ns", rule.metric.unit)) {
    throw table.ErrorAt("unit", Quote(rule.metric.unit) + " is not a unit of time");
  }
  // Every rate is in events a second, so only its name can say that the events are bad ones.
  const bool rate = rule.form == Form::kRate;
  const InferredDirection inferred = DirectionOf(name, rate ? "1/s" : rule.metric.unit);
  rule.metric.better =
      table.Choice<Better>("better", {"lower", "higher", "neither"}).value_or(inferred.better);
  rule.direction_is_guessed = inferred.guessed && !rate && !table.Has("better");
  return rule;
}

std::string CanonicalOf(const MetricRule& rule) {
  const auto bound = [](const std::optional<EventPattern>& event, double offset) {
    return fmt::format("{}{:+.9f}", event ? event->ToString() : "", offset);
  };
  std::string text = fmt::format("{} {} {} {} {} {}", rule.metric.name, static_cast<int>(rule.form),
                                 rule.value_field, rule.per_process,
                                 bound(rule.window.from, rule.window.from_offset),
                                 bound(rule.window.to, rule.window.to_offset));
  for (const ChainStep& step : rule.steps) {
    text += fmt::format(" > {} {} {}={}", step.pattern.ToString(), static_cast<int>(step.pick),
                        Join(step.fields, ","), Join(step.earlier_fields, ","));
  }
  return text;
}

}  // namespace

bool EventPattern::MatchesName(std::string_view name) const {
  return GlobMatches(event, name) || GlobMatches(event, name.substr(name.rfind(':') + 1));
}

std::string EventPattern::ToString() const {
  std::string text = TestId(process.empty() ? event : process + "/" + event, where);
  return time_field.empty() ? text : text + "@" + time_field;
}

std::string MetricRule::PercentileName(double rank) const {
  return metric.name + "_p" + FormatExact(rank);
}

TraceRules TraceRules::Load(const std::string& path) {
  const TomlTable file = TomlTable::Load(path);
  TraceRules rules = From(file, path);
  if (rules.metrics.empty()) throw file.ErrorAt("metric", "there is no [metric.NAME] table");
  return rules;
}

TraceRules TraceRules::From(const TomlTable& file, const std::string& path) {
  file.AllowOnly({"name", "metric", "window", "percentiles",  // and a scenario's own:
                  "server", "client", "input", "trace", "duration", "timeout"});
  TraceRules rules{.name = file.String("name").value_or(FileStem(path))};
  if (Trim(rules.name).empty()) throw file.ErrorAt("name", "the name is empty");
  const MetricRule defaults{.window = ReadWindow(file, {}),
                            .percentiles = ReadPercentiles(file, {})};
  if (const auto metrics = file.Table("metric")) {
    for (const std::string& name : metrics->Keys()) {
      if (name.empty()) throw metrics->ErrorAt(name, "the metric's name is empty");
      MetricRule& rule =
          rules.metrics.emplace_back(ReadMetric(name, *metrics->Table(name), defaults));
      // Two metrics of one name would be pooled, so the one that the file defines wins.
      std::erase_if(rule.percentiles,
                    [&](double rank) { return metrics->Has(rule.PercentileName(rank)); });
    }
  }
  return rules;
}

std::string TraceRules::Canonical() const {
  std::vector<std::string> lines;
  lines.reserve(metrics.size());
  for (const MetricRule& rule : metrics) lines.push_back(CanonicalOf(rule));
  std::sort(lines.begin(), lines.end());
  return Join(lines, "\n");
}

std::optional<double> ReadSeconds(const TomlTable& table, std::string_view key) {
  const auto text = table.Text(key);
  if (!text) return std::nullopt;
  const Quantity time = Quantity::Parse(*text).value_or(Quantity{});
  const double seconds = time.In("s").value_or(NAN);
  if (time.unit.empty() || !(std::abs(seconds) <= kMaxSeconds)) {
    throw table.ErrorAt(key, fmt::format("'{}' is {}; expected a time with its unit, such as "
                                         "\"50 ms\", of at most {} s",
                                         key, Quote(*text), kMaxSeconds));
  }
  return seconds;
}

}  // namespace perfstream
