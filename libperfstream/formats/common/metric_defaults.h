// Units and directions for the figures whose format gives none. See perfstream-formats(5).
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/common/sink.h"
#include "model/units.h"

namespace perfstream {

class MetricDefaults {
 public:
  MetricDefaults() = default;
  // Each is "[GLOB=]VALUE", where the glob matches a metric or its test. The last match wins.
  MetricDefaults(const std::vector<std::string>& units, const std::vector<std::string>& directions);

  // A figure that a test exists to report. Its direction is the user's, else that of its unit, else
  // `otherwise`, else that of a word in its name, else lower. A guess gets a warning.
  Metric Measurement(std::string_view test, std::string name, std::string unit,
                     std::vector<double> samples, std::optional<Better> otherwise = std::nullopt);
  // A figure reported on the side, which has no direction but the user's or its unit's.
  Metric Counter(std::string_view test, std::string name, std::string unit,
                 std::vector<double> samples);
  // A metric of plain CSV or JSON, whose name never supplies a unit or a direction. `name` is empty
  // for a row that names none, and `stated` is the direction that the file gives.
  Metric Plain(std::string_view test, std::string_view name, std::string unit,
               std::optional<Better> stated);

  // Only what the user said.
  std::optional<std::string> Unit(std::string_view test, std::string_view metric);
  std::optional<Better> Direction(std::string_view test, std::string_view metric);

  // Names the directions that were guessed or contradicted, and the options that matched nothing.
  void AddDoubts(Doubts& doubts) const;

 private:
  struct Option {
    std::string glob;
    std::string value;
    bool used = false;
  };

  // What a name and a unit tell by themselves.
  struct Inferred {
    std::string unit_in_name;
    std::optional<Better> natural;
    InferredDirection direction;
  };

  const Inferred& Infer(std::string_view name, std::string_view unit);
  Better Guess(std::string_view name, InferredDirection direction);
  static std::vector<Option> Parse(const std::vector<std::string>& options);
  static std::optional<std::string> Find(std::vector<Option>& given, std::string_view test,
                                         std::string_view metric);

  std::vector<Option> units_;
  std::vector<Option> directions_;
  std::unordered_map<std::string, Inferred> inferred_;
  std::array<std::set<std::string>, 2> guessed_;  // the names taken as lower, and as higher
  std::unordered_map<uint64_t, Better> first_directions_;  // by a hash of the test and metric
  Doubts contradictions_;
};

using ReaderWithDefaults = std::function<void(Input&, ResultSink&, MetricDefaults&)>;

}  // namespace perfstream
