// The few special functions that the statistics need, so that one file includes Boost.Math.

#pragma once

namespace perfstream {

// The chance that Student's t with `freedom` degrees of freedom exceeds `t`, which may be infinite.
double StudentTail(double t, double freedom);

// The inverse: the value exceeded with chance `tail`, which lies strictly between 0 and 1.
double StudentCritical(double tail, double freedom);

double Digamma(double x);
double Trigamma(double x);

}  // namespace perfstream
