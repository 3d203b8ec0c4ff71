// github-action-benchmark's lists of results, and the history in its data.js.
#pragma once

#include "formats/common/metric_defaults.h"
#include "json/json.h"

namespace perfstream {

// [{"name": ..., "unit": ..., "value": N}]
bool IsActionList(const Json& value);

class ActionReader {
 public:
  ActionReader(std::string file, MetricDefaults& defaults, ResultSink& sink)
      : file_(std::move(file)), defaults_(defaults), sink_(sink) {}

  void ReadList(const Json& list, uint64_t run);

  // data.js: {"entries": {SUITE: [{"commit": ..., "date": ..., "tool": ..., "benches": LIST}]}}
  void ReadHistory(const Json& document);

  // Left to the end, so that one bad entry does not keep back the years after it.
  void ThrowAtClash() const;

 private:
  Result ResultOf(const Json& bench, const std::string& tool);
  std::vector<Result> ResultsOf(const Json& list, const std::string& tool);

  std::string file_;
  MetricDefaults& defaults_;
  ResultSink& sink_;
  std::string clash_;
};

}  // namespace perfstream
