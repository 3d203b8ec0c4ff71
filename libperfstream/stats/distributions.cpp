#include "stats/distributions.h"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>
#include <cmath>

namespace perfstream {
namespace {

// Boost would work in long double, which is several times slower and gains nothing here.
using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, Policy>;

}  // namespace

double StudentTail(double t, double freedom) {
  if (std::isinf(t * t)) return t > 0 ? 0 : 1;
  return cdf(complement(Student(freedom), t));
}

double StudentCritical(double tail, double freedom) {
  return quantile(complement(Student(freedom), tail));
}

double Digamma(double x) { return boost::math::digamma(x, Policy()); }

double Trigamma(double x) { return boost::math::trigamma(x, Policy()); }

}  // namespace perfstream
