// Seeded noise that is the same on every standard library.

#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

namespace perfstream {

class Noise {
 public:
  double Uniform() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return (static_cast<double>(state_ >> 11) + 0.5) * 0x1p-53;
  }

  double Normal() {
    const double radius = std::sqrt(-2 * std::log(Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }

  // `spread` is a fraction of `level`.
  std::vector<double> Values(size_t count, double level, double spread) {
    std::vector<double> values(count);
    for (double& value : values) value = level * std::exp(spread * Normal());
    return values;
  }

 private:
  uint64_t state_ = 1;
};

}  // namespace perfstream
