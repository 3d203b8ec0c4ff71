// Cuts a series into stretches that each keep to one level.

#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace perfstream {

// How surprising each distance from the level is: a negative log density, less its minimum.
class Surprise {
 public:
  // Normal noise of this deviation, with outliers.
  static Surprise OfNormal(double deviation);
  // A kernel estimate. The noise of shared runners has two or three modes, which a mean would blur.
  static Surprise OfResiduals(std::span<const double> residuals, double bandwidth);

  double operator()(double residual) const {
    const double cell = residual * cells_per_unit_ + middle_;
    return cell >= 0 && cell < 2 * middle_ ? table_[static_cast<size_t>(cell)] : outlier_;
  }

  // Levels closer together than this fit alike.
  double resolution() const { return resolution_; }

 private:
  Surprise(double reach, double resolution);
  double Residual(size_t cell) const;

  double resolution_;
  double middle_;
  double cells_per_unit_;
  double outlier_ = 0;
  std::vector<double> table_;
};

struct Segment {
  size_t begin = 0;
  size_t end = 0;
  double level = 0;
};

inline std::span<const double> Within(std::span<const double> values, const Segment& segment) {
  return values.subspan(segment.begin, segment.end - segment.begin);
}

// The segments, of `shortest` values or more, with the least total surprise once each has paid the
// `penalty`. Exact over a bounded grid of levels, and so linear in time. `values` is not empty.
std::vector<Segment> FitSegments(std::span<const double> values, const Surprise& surprise,
                                 double penalty, size_t shortest);

// Moves each boundary to its likeliest place, however short that leaves a segment.
void RefineBoundaries(std::span<const double> values, const Surprise& surprise,
                      std::span<Segment> segments);

}  // namespace perfstream
