// How fast a value grows with the size of the problem.
#pragma once

#include <span>

namespace perfstream {

// The k of value = c * scale^k, by least squares in logarithms: 0 is constant, 1 linear and 2
// quadratic. There is a value for each scale, and all are positive. NaN unless two scales differ.
double GrowthExponent(std::span<const double> scales, std::span<const double> values);

}  // namespace perfstream
