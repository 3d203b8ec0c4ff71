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
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "base/summary.h"
#include "stats/evidence.h"
#include "stats/shift.h"

namespace perfstream {
namespace {

// The suite's average for each run of one side, or for each earlier commit.
class Averages {
 public:
  // Adds one test's logarithms, with worse positive. Values go together if they have one key, or
  // without keys one position. Each test adds its deviations from its own centre, so that a test
  // that is absent from some runs does not move their averages.
  void Add(std::span<const double> values, std::span<const uint64_t> keys = {}) {
    if (values.empty()) return;
    centres_.push_back(Median(values));
    const bool keyed = keys.size() == values.size() && std::ranges::count(keys, 0U) == 0;
    for (size_t i = 0; i < values.size(); ++i) {
      Cell& cell = cells_[keyed ? keys[i] : i];
      cell.sum += values[i] - centres_.back();
      cell.place += static_cast<double>(i) - (keyed ? static_cast<double>(values.size()) : 0);
      ++cell.count;
    }
  }

  // In the order of measuring. An average of under half the tests would overstate the noise.
  std::vector<double> Values() const {
    double most = 0;
    for (const auto& [key, cell] : cells_) most = std::max(most, cell.count);
    std::multimap<double, double> ordered;
    for (const auto& [key, cell] : cells_) {
      if (2 * cell.count >= most) ordered.emplace(cell.place / cell.count, cell.sum / cell.count);
    }
    const double centre = Centre();
    std::vector<double> values;
    values.reserve(ordered.size());
    for (const auto& [place, average] : ordered) values.push_back(std::exp(centre + average));
    return values;
  }

  double Centre() const { return Mean(centres_); }
  size_t tests() const { return centres_.size(); }

 private:
  struct Cell {
    double sum = 0;
    double place = 0;
    double count = 0;
  };
  std::map<uint64_t, Cell> cells_;
  std::vector<double> centres_;
};

// How much worse each value is than `origin`, as a logarithm.
std::vector<double> Worsening(const Comparison& comparison, std::vector<double> values,
                              double origin) {
  const double sign = comparison.higher_is_better ? -1 : 1;
  for (double& value : values) value = sign * (std::log(value) - std::log(origin));
  return values;
}

bool TookTurns(const Comparison& comparison) {
  return comparison.baseline_rounds.size() == comparison.baseline.size() &&
         comparison.baseline_rounds == comparison.candidate_rounds &&
         std::ranges::count(comparison.baseline_rounds, 0U) == 0;
}

// Gives the mean of the tests' own changes, which a reader can check, if it tells the same story.
void PreferChange(double change, const Comparison& limits, Evidence& evidence) {
  const auto agrees_about = [&](double limit) {
    return (change > limit) == (evidence.change > limit);
  };
  if (evidence.baseline_commits == 0 && evidence.low <= change && change <= evidence.high &&
      agrees_about(0) && agrees_about(limits.warn_limit) && agrees_about(limits.fail_limit)) {
    evidence.change = change;
  }
}

bool IsPositive(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value > 0; });
}

}  // namespace

std::optional<OverallEvidence> WeighOverall(std::span<const Comparison> suite, double warn_limit,
                                            double fail_limit) {
  Averages baseline;
  Averages candidate;
  Averages history;
  bool took_turns = true;
  for (const Comparison& one : suite) {
    if (!IsPositive(one.baseline) || !IsPositive(one.candidate) || !IsPositive(one.history))
      continue;
    const double before = Median(one.baseline);
    const double after = Median(one.candidate);
    // One tick of a coarse clock would outweigh the real changes of many other tests.
    const bool negligible = one.IsNegligible(after - before);
    baseline.Add(Worsening(one, one.baseline, before));
    candidate.Add(Worsening(one, one.candidate, negligible ? after : before));
    history.Add(Worsening(one, one.history, before), one.history_commits);
    took_turns = took_turns && TookTurns(one);
  }
  if (baseline.tests() == 0) return std::nullopt;

  Comparison mean{.baseline = baseline.Values(),
                  .candidate = candidate.Values(),
                  .history = history.Values(),
                  .warn_limit = warn_limit,
                  .fail_limit = fail_limit};
  if (took_turns) {
    mean.baseline_rounds.resize(mean.baseline.size());
    std::iota(mean.baseline_rounds.begin(), mean.baseline_rounds.end(), 1);
    mean.candidate_rounds = mean.baseline_rounds;
  }
  OverallEvidence overall{.evidence = Weigh({&mean, 1})[0], .comparisons = baseline.tests()};
  overall.evidence.baseline = 1;
  PreferChange(RoundedChange(std::expm1(candidate.Centre() - baseline.Centre())), mean,
               overall.evidence);
  return overall;
}

}  // namespace perfstream
