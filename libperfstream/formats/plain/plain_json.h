// Reads the plain JSON format, which result_json.h writes. See perfstream-formats(5).
#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <vector>

#include "formats/common/metric_defaults.h"
#include "formats/common/sink.h"
#include "json/json.h"

namespace perfstream {

class PlainJson {
 public:
  PlainJson(Doubts& doubts, MetricDefaults& defaults) : doubts_(doubts), defaults_(defaults) {}

  // The keys by which a JsonReader knows a result.
  static std::vector<std::string> Keys();

  // One object. A misspelt key is an error, and any other unknown one gets one note.
  Result Parse(const Json& object);

  // An object or an array of them. Without a run id, each is a run of its own.
  void Add(const Json& value, ResultSink& sink);

 private:
  Metric ParseMetric(const std::string& test, const Json& object);
  std::shared_ptr<const Summary> ParseSummary(const Json& object);
  Labels ParseLabels(const Json& object, std::string_view key);
  std::shared_ptr<const Verdict> ParseVerdict(const Json& object);
  void CheckKeys(const Json& object, std::initializer_list<std::string_view> known);
  void NoteOnce(const Json& value, const std::string& message);

  Doubts& doubts_;
  MetricDefaults& defaults_;
  std::set<std::string> noted_;
  std::vector<Label> last_list_;
  Labels last_labels_;
  uint64_t unnumbered_ = 0;
};

// A FormatReader for objects on a line each, or in an array, with any text around them.
void ReadPlainJson(Input& input, ResultSink& sink);

}  // namespace perfstream
