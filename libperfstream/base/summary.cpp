#include "base/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace perfstream {
namespace {

// NaN has no place in an order.
bool CanOrder(std::span<const double> values) {
  return !values.empty() &&
         std::none_of(values.begin(), values.end(), [](double x) { return std::isnan(x); });
}

}  // namespace

double Median(std::span<const double> values) {
  if (values.size() == 1) return values[0];
  if (!CanOrder(values)) return NAN;
  std::vector<double> copy(values.begin(), values.end());
  const auto middle = copy.begin() + copy.size() / 2;
  std::nth_element(copy.begin(), middle, copy.end());
  if (copy.size() % 2 == 1) return *middle;
  return *std::max_element(copy.begin(), middle) / 2 + *middle / 2;
}

double Mean(std::span<const double> values) {
  if (values.empty()) return NAN;
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

double StandardDeviation(std::span<const double> values) {
  if (values.size() < 2) return NAN;
  const double mean = Mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (values.size() - 1));
}

double Percentile(std::span<const double> values, double rank) {
  if (!CanOrder(values)) return NAN;
  std::vector<double> copy(values.begin(), values.end());
  const double position = std::ceil(rank * copy.size() / 100 - 1e-9);
  const auto at =
      copy.begin() + static_cast<size_t>(std::clamp<double>(position, 1, copy.size())) - 1;
  std::nth_element(copy.begin(), at, copy.end());
  return *at;
}

}  // namespace perfstream
