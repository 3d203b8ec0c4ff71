// How a metric grows with a test's scale: any parameter of its id that takes several positive
// numbers.
#pragma once

#include <string>
#include <vector>

#include "render/rows.h"

namespace perfstream {

struct Growth {
  struct Step {
    double scale;
    const ResultRow* row;
  };

  std::string test;  // without the parameter
  std::string parameter;
  std::vector<Step> steps;   // two or more, ascending, of one metric and set of labels
  double exponent = 0;       // k of the least-squares fit of value = c * scale^k, in logarithms
  double last_exponent = 0;  // between the two largest scales, where start-up costs matter least

  // "n^1.02", or "n^0.61 (at the end n^1.90)" where the two differ.
  std::string Describe() const;
};

// Points into `rows`, and is in their order.
std::vector<Growth> GrowthOf(const std::vector<ResultRow>& rows);

}  // namespace perfstream
