#include "explain/growth.h"

#include <algorithm>
#include <cmath>

#include "base/summary.h"

namespace perfstream {
namespace {

// No one function may stand for the machine, so none weighs more than this share of the time. The
// weights must come to that of a few such functions.
constexpr double kMostWeight = 0.1;
constexpr double kLeastWeights = 0.35;
constexpr double kTrimmedShare = 0.2;  // at each end
constexpr double kErrorsOfNoise = 3;

// The least that a function's cost is taken to vary between runs, as a share of it.
constexpr double kSpreadOfCounts = 0.002;
constexpr double kSpreadOfTimes = 0.02;
constexpr double kSpreadOfFewTimes = 0.08;
constexpr size_t kFewRuns = 4;

double VarianceOfMean(const std::vector<double>& values, double quantum, bool timed) {
  const double mean = Mean(values);
  const double spread = !timed                     ? kSpreadOfCounts
                        : values.size() > kFewRuns ? kSpreadOfTimes
                                                   : kSpreadOfFewTimes;
  const double deviation =
      std::max(values.size() > 1 ? StandardDeviation(values) : 0, spread * mean);
  return std::max(deviation * deviation, quantum * mean) / static_cast<double>(values.size());
}

}  // namespace

GrowthMeter::GrowthMeter(const Sources& sources, const Accounts& accounts)
    : quanta_{sources.profile(kBefore).quantum, sources.profile(kAfter).quantum},
      timed_(sources.profile(kAfter).unit == "ns" || sources.profile(kAfter).unit == "samples") {
  for (const size_t side : {kBefore, kAfter})
    slowness_.at(side).assign(sources.profile(side).runs, 1);
  if (timed_) FindSpeeds(accounts);
}

void GrowthMeter::FindSpeeds(const Accounts& accounts) {
  struct Witness {
    double ratio;
    double weight;
    const RunCosts* costs;
  };
  std::vector<Witness> witnesses;
  double weights = 0;
  const double total = Mean(accounts.total.work[kBefore]) + Mean(accounts.total.work[kAfter]);
  for (const auto& [function, account] : accounts.by_function) {
    const double before = Mean(account.all.work[kBefore]);
    const double after = Mean(account.all.work[kAfter]);
    if (before <= 0 || after <= 0) continue;
    witnesses.push_back(
        {after / before, std::min((before + after) / total, kMostWeight), &account.all});
    weights += witnesses.back().weight;
  }
  if (weights < kLeastWeights) return;
  std::ranges::sort(witnesses, {}, &Witness::ratio);
  std::array<std::vector<double>, 2> steady;
  for (const size_t side : {kBefore, kAfter}) steady.at(side).resize(slowness_.at(side).size());
  double passed = 0;
  for (const Witness& witness : witnesses) {
    const double middle = ((passed += witness.weight) - witness.weight / 2) / weights;
    if (middle < kTrimmedShare || middle > 1 - kTrimmedShare) continue;
    for (const size_t side : {kBefore, kAfter}) {
      std::ranges::transform(steady.at(side), witness.costs->work.at(side), steady.at(side).begin(),
                             std::plus());
    }
  }
  if (std::ranges::min(steady[kBefore]) <= 0 || std::ranges::min(steady[kAfter]) <= 0) return;
  shared_ratio_ = Mean(steady[kAfter]) / Mean(steady[kBefore]);
  for (const size_t side : {kBefore, kAfter}) {
    const double mean = Mean(steady.at(side));
    std::ranges::transform(steady.at(side), slowness_.at(side).begin(),
                           [&](double cost) { return cost / mean; });
    ratio_error_ = std::hypot(
        ratio_error_, std::sqrt(VarianceOfMean(steady.at(side), quanta_.at(side), true)) / mean);
  }
}

CostGrowth GrowthMeter::Of(const RunCosts& costs) const {
  const bool is_noise = std::abs(std::log(shared_ratio_)) <= kErrorsOfNoise * ratio_error_;
  std::array<double, 2> means{};
  double variance = 0;
  for (const size_t side : {kBefore, kAfter}) {
    const double ratio = side == kAfter && is_noise ? shared_ratio_ : 1;
    std::vector<double> values = costs.waiting.at(side);
    for (size_t run = 0; run < values.size(); ++run) {
      values[run] += costs.work.at(side)[run] / slowness_.at(side)[run] / ratio;
    }
    means.at(side) = Mean(values);
    variance += VarianceOfMean(values, quanta_.at(side), timed_);
  }
  const double change = means[kAfter] - means[kBefore];
  if (is_noise) return {change, std::sqrt(variance), change};
  const double work = Mean(costs.work[kBefore]);
  return {change, std::hypot(std::sqrt(variance), work * ratio_error_),
          change - work * std::max(shared_ratio_ - 1, 0.0)};
}

}  // namespace perfstream
