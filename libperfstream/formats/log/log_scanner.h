// Applies rules to the lines of a log, or of one test's output within it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/held_results.h"
#include "formats/log/log_table.h"
#include "formats/log/rule_set.h"

namespace perfstream {

class LogScanner {
 public:
  // Every id starts with `outer`, the test whose output this is, if there is one.
  LogScanner(const RuleSet& rules, std::string outer, HeldResults::Consumer consumer);

  // Adds to `explanation`, if given, what came of the line. Throws at a figure that it cannot
  // read, without saying where. Returns a warning, if there is any.
  std::string_view Scan(std::string_view line, std::string* explanation);

  // Fails what was left unfinished, and lets go of every result.
  void Finish();

 private:
  struct Awaited {
    std::string test;
    std::string line;
  };

  bool ScanRow(std::string_view line);
  const Rule* ApplyRules(std::string_view line);
  bool Matches(const Rule& rule, std::string_view line);
  void Apply(const Rule& rule, std::string_view line);
  void TrackAwaited(const Rule& rule, const std::string& test, std::string_view line);
  void Abandon(const Awaited& awaited);
  void Measure(const Rule& rule, const LogMetricRule& metric, const std::string& test);
  void Record(const Rule& rule, const LogMetricRule& metric, const std::string& test,
              LogTable::Cell figure);
  void SetStatus(const Rule& rule, const std::string& name, Status status, std::string_view line);
  std::string IdOf(const Rule& rule, std::string_view name) const;

  const RuleSet& rules_;
  std::string outer_;
  HeldResults held_;
  std::string section_;
  Labels labels_;
  std::vector<std::string> variables_;
  // By source: the rule that the previous line matched, and that this one does.
  std::vector<const Rule*> previous_;
  std::vector<const Rule*> current_;
  std::map<std::pair<size_t, std::string>, Awaited> awaited_;  // by source and rule's name
  std::optional<LogTable> table_;
  const Rule* table_rule_ = nullptr;
  std::vector<int> candidates_;
  std::string* explanation_ = nullptr;
};

}  // namespace perfstream
