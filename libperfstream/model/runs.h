// The values of a result's runs, which are what gets compared and shown.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace perfstream {

// How a run's samples become its one value.
struct Statistic {
  enum { kMedian, kMean, kMin, kMax, kPercentile } kind = kMedian;
  double rank = 0;

  static std::optional<Statistic> Parse(std::string_view word);  // median, mean, min, max, p95
  std::string Name() const;
};

// NaN if a sample is not finite, or a summary lacks the statistic. The mean stands in for a
// summary's missing median, and then the minimum.
double ValueOf(const Metric& metric, Statistic statistic = {});

// One metric of a merged or single result, in that metric's unit.
struct Runs {
  std::vector<double> values;  // one a run, in order of arrival
  uint64_t samples = 0;
};
Runs RunsOf(const Result& result, const Metric& metric, Statistic statistic = {});

// The samples of all runs together, for drawing only: they are not independent.
std::vector<double> SamplesOf(const Result& result, const Metric& metric);

}  // namespace perfstream
