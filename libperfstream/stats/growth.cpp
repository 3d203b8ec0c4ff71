#include "stats/growth.h"

#include <cmath>

namespace perfstream {

double GrowthExponent(std::span<const double> scales, std::span<const double> values) {
  // Scales are taken relative to the first, so that equal ones give exactly zero.
  const auto offset = [&](double scale) { return std::log(scale) - std::log(scales[0]); };
  double mean = 0;
  for (const double scale : scales) mean += offset(scale) / scales.size();
  double products = 0;
  double squares = 0;
  for (size_t i = 0; i < scales.size(); ++i) {
    const double x = offset(scales[i]) - mean;
    products += x * std::log(values[i]);
    squares += x * x;
  }
  return squares > 0 ? products / squares : NAN;
}

}  // namespace perfstream
