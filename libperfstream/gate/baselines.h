// Finds what a result is to be compared with.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/result.h"
#include "policy/policy.h"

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
  struct Measurements {
    MetricOf newest;
    std::vector<MetricOf> earlier;  // history and references
  };
  using ByConfiguration = std::map<std::string_view, Measurements>;

  std::vector<Result> results_;
  SeriesKeys keys_;
  // By test and machine, and then by metric.
  std::unordered_map<std::string, std::map<std::string_view, ByConfiguration>> by_test_;
};

// The finite values of its runs, in `unit`. None if that does not convert.
std::vector<double> ValuesIn(MetricOf measurement, Statistic statistic, std::string_view unit);

}  // namespace perfstream
