// Applies rules to the lines of a log, or of one test's output within it.
//
// Rules see one line at a time, so that results flow while a benchmark runs and memory stays flat.
// What a rule needs from earlier lines is kept as variables, as the rule that the previous line
// matched, and as the rules that are awaited. Patterns over several lines were rejected: they need
// the whole log, and any line that a benchmark prints in between defeats them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/log/log_table.h"
#include "formats/log/result_collector.h"
#include "formats/log/rule_set.h"

namespace perfstream {

class LogScanner {
 public:
  // Every id starts with `outer`, the test whose output this is, if there is one.
  LogScanner(const RuleSet& rules, std::string outer, ResultCollector::Consumer consumer);

  // Adds to `explanation`, if given, what came of the line. Throws at a figure that it cannot
  // read, without saying where. Returns a warning, if there is any.
  std::string_view Scan(std::string_view line, std::string* explanation);

  // Fails what was left unfinished, and writes every result.
  void Finish();

 private:
  struct Awaited {
    std::string test;
    std::string line;
  };

  bool ScanRow(std::string_view line);
  const LogRule* ApplyRules(std::string_view line);
  bool Matches(const LogRule& rule, std::string_view line);
  void Apply(const LogRule& rule, std::string_view line);
  void TrackAwaited(const LogRule& rule, const std::string& test, std::string_view line);
  void Abandon(const Awaited& awaited);
  void Measure(const LogRule& rule, const LogMetricRule& metric, const std::string& test);
  void Record(const LogRule& rule, const LogMetricRule& metric, const std::string& test,
              LogTable::Cell figure);
  void SetStatus(const LogRule& rule, const std::string& name, Status status,
                 std::string_view line);
  std::string IdOf(const LogRule& rule, std::string_view name) const;

  const RuleSet& rules_;
  std::string outer_;
  ResultCollector results_;
  std::string section_;
  Labels labels_;
  std::vector<std::string> variables_;
  // By source: the rule that the previous line matched, and that this one does.
  std::vector<const LogRule*> previous_;
  std::vector<const LogRule*> current_;
  std::map<std::pair<size_t, std::string>, Awaited> awaited_;  // by source and rule's name
  std::optional<LogTable> table_;
  const LogRule* table_rule_ = nullptr;
  std::vector<int> candidates_;
  std::string* explanation_ = nullptr;
};

}  // namespace perfstream
