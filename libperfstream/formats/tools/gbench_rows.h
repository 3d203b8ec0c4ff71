// What Google Benchmark's JSON and its console output have in common.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/io.h"
#include "model/result.h"

namespace perfstream {

struct GbenchRow {
  size_t line = 0;
  std::string name;       // without an aggregate's suffix
  std::string aggregate;  // "mean"...; empty for a repetition
  std::optional<uint64_t> repetition;
  Status status = Status::kSuccess;
  std::string message;
  std::string label;
  uint64_t iterations = 0;  // of an aggregate, the number of repetitions
  std::string time_unit;
  bool coarse = false;                                  // the time has too few digits to gate
  std::vector<std::pair<std::string, double>> figures;  // time, cpu_time, then the counters

  // For output that marks an aggregate only by a suffix such as _mean.
  void SetNameWithSuffix(std::string_view text);
};

// One invocation of a benchmark program.
struct GbenchReport {
  std::vector<Label> labels;
  std::vector<GbenchRow> rows;
};

std::vector<GbenchReport> ReadGbenchConsole(Input& input);

}  // namespace perfstream
