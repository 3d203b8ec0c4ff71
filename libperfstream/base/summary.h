// Plain summaries of numbers. Each is NaN for no values.
#pragma once

#include <span>

namespace perfstream {

double Median(std::span<const double> values);  // of an even count, the mean of the middle two
double Mean(std::span<const double> values);
double StandardDeviation(std::span<const double> values);        // of a sample; NaN for one value
double Percentile(std::span<const double> values, double rank);  // by nearest rank, 0 to 100

}  // namespace perfstream
