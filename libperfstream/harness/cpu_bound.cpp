#include "harness/cpu_bound.h"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace perfstream {
namespace {

// Of the CPU time. It is well under the gate's usual limit of 5%.
constexpr double kTolerance = 0.02;
// Activity is sampled every millisecond, which says too little about a shorter command.
constexpr double kLeastSeconds = 0.01;
// With fewer, one side's counts are all higher too often by chance.
constexpr size_t kLeastRunsToCompare = 5;
// Only the latest runs are looked at, so that each look costs the same.
constexpr size_t kMostRunsToConsider = 64;

// Sorted, and without the highest quarter or at least the highest one. A run may meet a cold cache
// or a stalled disk, and a few such would not move a median of wall times either.
template <typename T>
std::vector<T> Usual(const std::vector<Timing>& runs, T Timing::*field) {
  std::vector<T> values(std::min(runs.size(), kMostRunsToConsider));
  std::transform(runs.end() - values.size(), runs.end(), values.begin(),
                 [&](const Timing& run) { return run.*field; });
  std::ranges::sort(values);
  values.resize(values.size() - std::max<size_t>(values.size() / 4, 1));
  return values;
}

double UsualMean(const std::vector<Timing>& runs, double Timing::*field) {
  const std::vector<double> values = Usual(runs, field);
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

std::string CpuBoundCheck::Objection() const {
  if (runs_.size() < kLeastRuns) return "it has not been watched";
  const double cpu = UsualMean(runs_, &Timing::cpu_seconds);
  if (UsualMean(runs_, &Timing::waiting_seconds) > kTolerance * cpu) return "it sleeps or waits";
  if (UsualMean(runs_, &Timing::parallel_seconds) > kTolerance * cpu)
    return "it uses several cores";
  return cpu < kLeastSeconds ? "it is too short to tell whether it waits" : "";
}

bool CpuBoundCheck::WaitsMoreOftenThan(const CpuBoundCheck& other) const {
  if (std::min(runs_.size(), other.runs_.size()) < kLeastRunsToCompare) return false;
  return Usual(runs_, &Timing::waits).front() > Usual(other.runs_, &Timing::waits).back();
}

}  // namespace perfstream
