// github-action-benchmark's lists of results, and the history in its data.js.
#pragma once

#include "formats/common/metric_defaults.h"
#include "json/json.h"

namespace perfstream {

// [{"name": ..., "unit": ..., "value": N}]
bool IsActionList(const Json& value);

class ActionReader {
 public:
  ActionReader(MetricDefaults& defaults, ResultSink& sink) : defaults_(defaults), sink_(sink) {}

  void ReadList(const Json& list, uint64_t run);

  // data.js: {"entries": {SUITE: [{"commit": ..., "date": ..., "tool": ..., "benches": LIST}]}}
  void ReadHistory(const Json& document);

  // Left to the end, so that one bad entry does not keep back the years after it.
  void ThrowAtClash() const;

 private:
  static std::optional<Better> ToolDirection(std::string_view tool);
  static std::set<std::string> NamesInSeveralSuites(const Json& document);
  static Labels LabelsOf(const Json& entry, const std::string& suite, const std::string& url);
  Result ResultOf(const Json& bench, std::optional<Better> otherwise);
  std::vector<Result> ResultsOf(const Json& list, std::optional<Better> otherwise);

  MetricDefaults& defaults_;
  ResultSink& sink_;
  std::string clash_;
};

}  // namespace perfstream
