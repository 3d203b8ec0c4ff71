// The little linear algebra that the statistics need.

#pragma once

#include <cstddef>
#include <numeric>
#include <span>

namespace perfstream {

inline double Count(std::span<const double> values) { return static_cast<double>(values.size()); }

inline double Dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

inline void AddMultiple(std::span<double> sum, double factor, std::span<const double> term) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

}  // namespace perfstream
