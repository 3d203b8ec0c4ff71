#include "formats/log/log_scanner.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

using Action = LogRule::Action;

constexpr size_t kMaxReasonBytes = 1000;

void AppendName(std::string& id, std::string_view name) {
  if (!id.empty() && !name.empty() && !name.starts_with('(')) id += '.';
  id += name;
}

std::string DefaultMetricName(const std::string& unit) {
  return unit.empty() || ToBaseUnit(unit).name == "s" ? "time" : "value";
}

}  // namespace

LogScanner::LogScanner(const RuleSet& rules, std::string outer, ResultCollector::Consumer consumer)
    : rules_(rules),
      outer_(std::move(outer)),
      results_(std::move(consumer)),
      variables_(rules.variables),
      previous_(rules.sources),
      current_(rules.sources) {}

std::string_view LogScanner::Scan(std::string_view line, std::string* explanation) {
  explanation_ = explanation;
  // Editors and CI services add and drop space at the end, and web pages make it unbreakable.
  std::string breakable;
  if (line.find("\u00a0") != line.npos) line = breakable = ReplaceAll(line, "\u00a0", " ");
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  if (ScanRow(line)) return {};
  const LogRule* const rule = ApplyRules(line);
  if (!table_ || (rule != nullptr && !rule->end && rule->action != Action::kSection)) return {};
  if (rule == nullptr && table_->HasShapeOfRow(line)) {
    return "this is left out of the table, since a figure is not a number";
  }
  table_.reset();
  return {};
}

bool LogScanner::ScanRow(std::string_view line) {
  if (!table_) return false;
  if (LogTable::IsRuling(line)) return true;
  table_->FitTo(line);
  std::optional<LogTable::Row> row = table_->ParseRow(line);
  if (!row) return false;
  if (explanation_ != nullptr) *explanation_ += " a row of " + table_rule_->where + ":";
  std::string name = table_rule_->test.Expand(variables_);
  AppendName(name, row->test);
  const std::string test = IdOf(*table_rule_, name);
  const LogMetricRule& metric = table_rule_->metrics.front();
  for (LogTable::Cell& cell : row->cells) {
    if (cell.unit.empty()) cell.unit = metric.unit.Expand(variables_);
    Record(*table_rule_, metric, test, std::move(cell));
  }
  return true;
}

// Returns the rule that took the line. A note leaves it to the rules of other sources.
const LogRule* LogScanner::ApplyRules(std::string_view line) {
  previous_.swap(current_);
  std::ranges::fill(current_, nullptr);
  rules_.FindCandidates(line, candidates_);
  for (const int candidate : candidates_) {
    const LogRule& rule = rules_.rules[candidate];
    if (current_[rule.source] != nullptr || !Matches(rule, line)) continue;
    current_[rule.source] = &rule;
    Apply(rule, line);
    if (rule.action != Action::kNote) return &rule;
  }
  return nullptr;
}

bool LogScanner::Matches(const LogRule& rule, std::string_view line) {
  if (!rule.after.empty()) {
    const LogRule* const previous = previous_[rule.source];
    if (previous == nullptr || std::ranges::count(rule.after, previous->name) == 0) return false;
  }
  std::vector<re2::StringPiece> groups(rule.groups.empty() ? 0 : rule.groups.back().first + 1);
  if (!rule.pattern->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED,
                           groups.data(), static_cast<int>(groups.size()))) {
    return false;
  }
  for (const auto& [number, variable] : rule.groups) {
    variables_[variable] = std::string_view(groups[number].data(), groups[number].size());
  }
  return true;
}

void LogScanner::Apply(const LogRule& rule, std::string_view line) {
  if (explanation_ != nullptr) *explanation_ += " " + rule.where + ":";
  const std::string name = rule.test.Expand(variables_);
  if (rule.action == Action::kSection) {
    results_.EndRuns();
    section_ = name;
  }
  for (const auto& [key, value] : rule.labels) {
    const std::string text = value.Expand(variables_);
    if (labels_.Get(key) != text) labels_ = labels_.With(key, text);
  }
  const std::string test = IdOf(rule, rule.action == Action::kSection ? "" : name);
  TrackAwaited(rule, test, line);
  switch (rule.action) {
    case Action::kMeasure:
      for (const LogMetricRule& metric : rule.metrics) Measure(rule, metric, test);
      break;
    case Action::kTable:
      table_.emplace(line, rule.keys, rule.decimal);
      table_rule_ = &rule;
      break;
    case Action::kFail:
      SetStatus(rule, name, Status::kFail, line);
      break;
    case Action::kSkip:
      SetStatus(rule, name, Status::kSkip, line);
      break;
    case Action::kPass:
      SetStatus(rule, name, Status::kSuccess, "");
      break;
    case Action::kSection:
      if (explanation_ != nullptr) *explanation_ += " opens " + test;
      break;
    case Action::kNote:
    case Action::kIgnore:
      if (explanation_ != nullptr) *explanation_ += " no figure";
  }
  for (const auto& [variable, value] : rule.assignments) {
    variables_[variable] = value.Fill(variables_);
  }
  if (rule.end) results_.EndRuns();
}

void LogScanner::TrackAwaited(const LogRule& rule, const std::string& test, std::string_view line) {
  if (!awaited_.empty()) awaited_.erase({rule.source, rule.name});
  if (rule.until.empty()) return;
  Awaited& awaited = awaited_[{rule.source, rule.until}];
  if (!awaited.test.empty()) {
    Abandon(awaited);
    results_.EndRuns();
  }
  awaited = {test, Quote(Trim(line))};
}

void LogScanner::Abandon(const Awaited& awaited) {
  results_.SetStatus(awaited.test, labels_, Status::kFail,
                     "what began with " + awaited.line + " never finished");
}

void LogScanner::Measure(const LogRule& rule, const LogMetricRule& metric,
                         const std::string& test) {
  const std::string text = metric.value.Expand(variables_);
  if (text.empty()) return;
  const std::optional<LogFigure> figure = ParseLogFigure(text, rule.decimal);
  if (!figure) throw Error("{} took {} for a figure, which it is not", rule.where, Quote(text));
  Record(rule, metric, test,
         {metric.name.Expand(variables_),
          figure->is_duration ? "s" : metric.unit.Expand(variables_), figure->value});
}

void LogScanner::Record(const LogRule& rule, const LogMetricRule& metric, const std::string& test,
                        LogTable::Cell figure) {
  if (figure.unit.empty()) figure.unit = rules_.default_unit;
  if (figure.metric.empty()) figure.metric = DefaultMetricName(figure.unit);
  if (explanation_ != nullptr) {
    *explanation_ +=
        fmt::format(" [{}, {}, {}{}{}]", test, figure.metric, FormatExact(figure.value),
                    figure.unit.empty() ? "" : " ", figure.unit);
  }
  results_.Add(test, labels_,
               {std::move(figure.metric), std::move(figure.unit), figure.value, metric.better,
                metric.gated, metric.statistic, rule.repeat});
}

// A line that names no test is about all those since the last section or end.
void LogScanner::SetStatus(const LogRule& rule, const std::string& name, Status status,
                           std::string_view line) {
  std::string reason(Trim(line));
  if (reason.size() > kMaxReasonBytes) reason = Quote(reason);
  if (explanation_ != nullptr)
    *explanation_ += fmt::format(" {} {}", Name(status), IdOf(rule, name));
  if (name.empty()) {
    results_.SetStatusOfAll(status, reason, IdOf(rule, name), labels_);
  } else {
    results_.SetStatus(IdOf(rule, name), labels_, status, reason);
  }
}

std::string LogScanner::IdOf(const LogRule& rule, std::string_view name) const {
  std::string id = outer_;
  AppendName(id, section_);
  if (id.empty() && (name.empty() || name.starts_with('('))) {
    id = rule.default_test.Expand(variables_);
    if (id.empty()) id = rule.last_resort;
  }
  AppendName(id, name);
  return id;
}

void LogScanner::Finish() {
  for (const auto& entry : awaited_) Abandon(entry.second);
  awaited_.clear();
  results_.EndRuns();
}

}  // namespace perfstream
