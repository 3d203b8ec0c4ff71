// Finds what a result is to be compared with.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "gate/policy.h"
#include "model/result.h"

namespace perfstream {

// Equal for the results of one test on one kind of machine. Remembers each set of labels' machine.
class SeriesKeys {
 public:
  explicit SeriesKeys(const Policy& policy) : policy_(policy) {}

  const Labels& MachineOf(const Labels& labels);
  std::string Of(const Result& result);

 private:
  const Policy& policy_;
  std::unordered_map<std::string, Labels> machines_;
};

struct MetricOf {
  const Result* result = nullptr;
  const Metric* metric = nullptr;
};

class Baselines {
 public:
  // Keeps the sound measurements, under their tests' current names.
  Baselines(std::vector<Result> results, const Policy& policy);

  // Of the same series: the nearest in configuration, and of those the newest. Null if none.
  MetricOf Nearest(const Result& candidate, std::string_view metric);

  // The values of `baseline`'s series and configuration that have `role`, in `unit`, oldest first.
  std::vector<double> Earlier(MetricOf baseline, Role role, Statistic statistic,
                              std::string_view unit);

  // Without history and references.
  std::vector<const Result*> All() const;

 private:
  std::vector<Result> results_;
  SeriesKeys keys_;
  std::unordered_map<std::string, std::vector<const Result*>> by_series_;
};

// The finite values of its runs, in `unit`. None if that does not convert.
std::vector<double> ValuesIn(MetricOf measurement, Statistic statistic, std::string_view unit);

// The keys whose values differ.
std::vector<std::string> DifferingKeys(const Labels& first, const Labels& second);

}  // namespace perfstream
