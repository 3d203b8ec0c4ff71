// What tests record under a test runner, such as CTest or pytest, and the runner's own time for
// each.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/metric_defaults.h"
#include "model/result.h"

namespace perfstream {

// Gathers the named values of one test. A repeated name is one more sample.
class RecordedFigures {
 public:
  RecordedFigures(std::string label_prefix, MetricDefaults& defaults)
      : prefix_(std::move(label_prefix)), defaults_(defaults) {}

  // `printed` is the value as the file has it, with a point for its decimal mark.
  void AddMeasurement(const std::string& name, double value, std::string_view printed);
  void AddCounter(const std::string& name, double value, std::string_view printed = "");
  // For a time or a rate with its unit, such as "12.5 ms". False, adding nothing, for other text.
  bool AddQuantity(const std::string& name, std::string_view text);
  // Short text becomes a label, and other text an attachment.
  void AddText(const std::string& name, std::string_view text);

  struct Gating {
    bool measured = false;         // A measurement is gated.
    bool direction_known = false;  // For one of those, the direction is more than a guess.
  };
  Gating MoveTo(Result& result);

 private:
  enum class Kind { kMeasurement, kCounter, kQuantity };
  struct Figure {
    std::string name;
    Kind kind;
    std::string unit;
    std::vector<double> samples;
    std::string printed;  // the sample with the most digits after its point
  };

  void Add(Figure figure);

  std::string prefix_;
  MetricDefaults& defaults_;
  std::vector<Figure> figures_;
  std::map<std::string, size_t> indexes_;
  std::vector<Label> texts_;
};

bool IsGated(const Metric& metric);

// Adds the runner's time for a whole test. It is gated only if the test measured nothing better.
void AddWallTime(Result& result, double seconds, double resolution, bool measured_better);

}  // namespace perfstream
