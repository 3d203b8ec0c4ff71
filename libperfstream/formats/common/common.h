// What the readers of other tools' result files share.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/common/metric_defaults.h"
#include "model/result.h"

namespace perfstream {

Metric Ungated(Metric metric);
Metric SummaryMetric(std::string name, std::string unit, Summary summary);

// The first line becomes the reason if there is none, and longer text an attachment.
void Explain(Result& result, std::string_view text);

// Numbers the runs of each test in an input, from 0.
class RunCounter {
 public:
  // The first of `count` new numbers.
  uint64_t Next(const std::string& key, uint64_t count = 1) {
    return (counts_[key] += count) - count;
  }

 private:
  std::unordered_map<std::string, uint64_t> counts_;
};

// Gathers the named values that a test recorded under a test runner.
class RecordedFigures {
 public:
  RecordedFigures(std::string label_prefix, MetricDefaults& hints)
      : prefix_(std::move(label_prefix)), hints_(hints) {}

  // A repeated name is one more sample.
  void AddMeasurement(const std::string& name, double value) { Add(name, value, false); }
  void AddCounter(const std::string& name, double value) { Add(name, value, true); }
  // Short text becomes a label, and other text an attachment.
  void AddText(const std::string& name, std::string_view text);

  void MoveTo(Result& result);

 private:
  struct Figure {
    std::string name;
    bool counter;
    std::vector<double> samples;
  };

  void Add(const std::string& name, double value, bool counter);

  std::string prefix_;
  MetricDefaults& hints_;
  std::vector<Figure> figures_;
  std::map<std::string, size_t> places_;
  std::vector<Label> texts_;
};

// Adds the runner's time for a whole test. It is gated only where nothing better was measured.
void AddWallTime(Result& result, double seconds, bool measured_elsewhere = false);

}  // namespace perfstream
