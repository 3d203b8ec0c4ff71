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
  std::vector<uint64_t> rounds;  // for each value, a hash of its round or 0; empty if none has one
};
Runs RunsOf(const Result& result, const Metric& metric, Statistic statistic = {});

// Gathers measurements of one metric into runs. All their samples lie in one array, so that a run
// costs no allocation.
class RunPool {
 public:
  // `factor` leads to the pool's unit.
  void Add(std::string_view run, const Metric& metric, double factor, std::string_view round = {});
  // One sample, without a round, of the run whose id has this hash.
  void Add(uint64_t run_hash, double sample);
  static uint64_t HashOf(std::string_view id) { return std::hash<std::string_view>()(id); }

  Runs Values(Statistic statistic = {}) const;
  const std::vector<double>& samples() const { return samples_; }

 private:
  // A measurement without samples, whose median stands among them.
  struct Summarised {
    size_t at;
    std::shared_ptr<const Summary> summary;
    double factor;
  };

  std::vector<Summarised> summarised_;
  std::vector<uint64_t> runs_;    // for each measurement, a hash of its run's id
  std::vector<size_t> ends_;      // and where its samples end
  std::vector<uint64_t> rounds_;  // and a hash of its round or 0, up to the last that has one
  std::vector<double> samples_;
  uint64_t count_ = 0;
};

// Whether any two are equal.
bool HasRepeats(const std::vector<uint64_t>& hashes);

// The samples of all runs together, for drawing only: they are not independent.
std::vector<double> SamplesOf(const Result& result, const Metric& metric);

}  // namespace perfstream
