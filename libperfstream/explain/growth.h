// How much a cost grew, and how sure that is.
//
// A machine's speed changes from run to run, and moves every function at once. So each run is
// measured against the functions that changed least. If those differ between the sides by no more
// than noise, that is taken out too.
#pragma once

#include "explain/accounts.h"

namespace perfstream {

struct CostGrowth {
  double change = 0;
  double error = 0;  // its standard error
  // Without what all the code shares, as it does on a slower day or with other flags.
  double own_change = 0;
};

class GrowthMeter {
 public:
  GrowthMeter(const Sources& sources, const Accounts& accounts);

  CostGrowth Of(const RunCosts& costs) const;

 private:
  void FindSpeeds(const Accounts& accounts);

  std::array<double, 2> quanta_;
  bool timed_;
  std::array<std::vector<double>, 2> slowness_;  // of each run, around 1 for each side
  double shared_ratio_ = 1;
  double ratio_error_ = 0;
};

}  // namespace perfstream
