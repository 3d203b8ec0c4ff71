// Units and directions for the figures whose format gives none. See perfstream-formats(5).
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/common/sink.h"
#include "model/result.h"

namespace perfstream {

class MetricDefaults {
 public:
  MetricDefaults() = default;
  // Each is "[GLOB=]VALUE", where the glob matches a metric or its test. The last match wins.
  MetricDefaults(const std::vector<std::string>& units, const std::vector<std::string>& directions);

  // A figure that a test exists to report. Its direction is the user's, else that of its unit or
  // of a word in its name, else `otherwise`, else lower with a warning.
  Metric Measurement(std::string_view test, std::string name, std::string unit,
                     std::vector<double> samples, std::optional<Better> otherwise = std::nullopt);
  // A figure reported on the side, which has no direction but the user's or its unit's.
  Metric Counter(std::string_view test, std::string name, std::string unit,
                 std::vector<double> samples);

  // Only what the user said.
  std::optional<std::string> Unit(std::string_view test, std::string_view metric);
  std::optional<Better> Direction(std::string_view test, std::string_view metric);

  // Names the directions that were guessed, and the options that matched nothing.
  void AddDoubts(Doubts& doubts) const;

 private:
  struct Option {
    std::string glob;
    std::string value;
    bool used = false;
  };

  static std::vector<Option> Parse(const std::vector<std::string>& options);
  static std::optional<std::string> Find(std::vector<Option>& given, std::string_view test,
                                         std::string_view metric);

  std::vector<Option> units_;
  std::vector<Option> directions_;
  std::set<std::string> guessed_;
};

using ReaderWithDefaults = std::function<void(Input&, ResultSink&, MetricDefaults&)>;

}  // namespace perfstream
