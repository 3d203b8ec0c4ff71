// The geometric mean of a suite, judged like one more test.
//
// Tests share their machine's noise, so thirty tests are not thirty independent measurements.
// Combining their standard errors was rejected for that reason: it would call a slow machine a
// certain regression. The tests are averaged within each run and each earlier commit instead, and
// the scatter of those averages is the noise.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "base/summary.h"
#include "stats/evidence.h"

namespace perfstream {
namespace {

// The suite's average for each run of one side, or for each earlier commit.
class Averages {
 public:
  // `sign` makes worse positive. Each test adds its deviations from its own centre, so that a test
  // that is absent from some runs does not move their averages.
  void Add(std::span<const double> values, std::span<const uint64_t> keys, double sign,
           double origin) {
    if (values.empty()) return;
    const double centre = std::log(Median(values));
    centres_.push_back(sign * (centre - origin));
    const bool keyed = keys.size() == values.size() && std::ranges::count(keys, 0) == 0;
    std::map<uint64_t, size_t> repeats;
    for (size_t i = 0; i < values.size(); ++i) {
      const uint64_t key = keyed ? keys[i] : 0;
      Cell& cell = cells_[{key, repeats[key]++}];
      cell.sum += sign * (std::log(values[i]) - centre);
      cell.distance_from_end += static_cast<double>(values.size() - i);
      ++cell.count;
    }
  }

  // In the order of measuring. An average of under half the tests would overstate the noise.
  void Get(std::vector<double>& values, std::vector<uint64_t>& keys) const {
    double most = 0;
    for (const auto& [key, cell] : cells_) most = std::max(most, cell.count);
    std::multimap<double, std::pair<double, uint64_t>> ordered;
    for (const auto& [key, cell] : cells_) {
      if (2 * cell.count < most) continue;
      ordered.emplace(-cell.distance_from_end / cell.count,
                      std::pair(cell.sum / cell.count, key.first));
    }
    const double centre = Mean(centres_);
    for (const auto& [place, average] : ordered) {
      values.push_back(std::exp(centre + average.first));
      keys.push_back(average.second);
    }
  }

  size_t tests() const { return centres_.size(); }

 private:
  struct Cell {
    double sum = 0;
    double distance_from_end = 0;
    double count = 0;
  };
  std::map<std::pair<uint64_t, size_t>, Cell> cells_;
  std::vector<double> centres_;
};

bool IsPositive(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value > 0; });
}

}  // namespace

std::optional<OverallEvidence> WeighOverall(std::span<const Comparison> suite, double warn_limit,
                                            double fail_limit) {
  Averages baseline;
  Averages candidate;
  Averages history;
  for (const Comparison& one : suite) {
    if (!IsPositive(one.baseline) || !IsPositive(one.candidate) || !IsPositive(one.history))
      continue;
    const double sign = one.higher_is_better ? -1 : 1;
    const double origin = std::log(Median(one.baseline));
    baseline.Add(one.baseline, one.baseline_rounds, sign, origin);
    candidate.Add(one.candidate, one.candidate_rounds, sign, origin);
    history.Add(one.history, one.history_commits, sign, origin);
  }
  if (baseline.tests() == 0) return std::nullopt;

  Comparison mean;
  mean.warn_limit = warn_limit;
  mean.fail_limit = fail_limit;
  baseline.Get(mean.baseline, mean.baseline_rounds);
  candidate.Get(mean.candidate, mean.candidate_rounds);
  history.Get(mean.history, mean.history_commits);
  OverallEvidence overall{.evidence = Weigh({&mean, 1})[0], .comparisons = baseline.tests()};
  overall.evidence.baseline = 1;
  return overall;
}

}  // namespace perfstream
