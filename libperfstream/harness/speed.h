// How fast and how evenly a machine does many short, equal pieces of work.
#pragma once

#include <string>

namespace perfstream {

struct Speed {
  double per_second = 0;  // at the median
  double jitter = 0;      // from the 10th to the 90th percentile, in percent of the median
  double stolen = 0;      // the percent of the time that a hypervisor took
};

Speed MeasureCpu(double seconds);                                 // in steps
Speed MeasureDisk(const std::string& directory, double seconds);  // in bytes

}  // namespace perfstream
