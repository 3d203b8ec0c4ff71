// The levels at which one series stayed, on a scale where noise adds.
#pragma once

#include <span>
#include <vector>

#include "stats/segments.h"

namespace perfstream {

constexpr double kLeastDeviation = 0.0005;  // Exact counts have none.
// Real machines wander by a per cent or two, so a smaller step has to stand well clear of noise.
constexpr double kLeastStep = 0.03;

// Logarithms if all the values are positive, else fractions of their usual size.
class RelativeScale {
 public:
  explicit RelativeScale(std::span<const double> values);

  bool logarithmic() const { return unit_ == 0; }
  double Of(double value) const;
  std::vector<double> Of(std::span<const double> values) const;
  double ValueAt(double scaled) const;

 private:
  double unit_ = 0;
};

struct Levels {
  std::vector<Segment> segments;  // They cover the series, and each differs from the last.
  double deviation = 0;           // of the noise
  Surprise surprise;              // of the noise
};

// `scaled` has two values or more. A brief level has to be more than `tick` away from the next,
// since rounding alone moves a value so far. `raw_deviation` is the series' deviation before common
// noise was taken out of it, or 0.
Levels FitLevels(std::span<const double> scaled, double tick, double raw_deviation);

// How far each value lies from its level.
std::vector<double> Residuals(std::span<const double> scaled, std::span<const Segment> segments);

// Noise in which each value resembles the last makes false steps, by about this factor.
double Persistence(std::vector<double> residuals, double deviation);

}  // namespace perfstream
