// What a machine is, and what will make its results noisy. See perfstream-host(1).
#pragma once

#include <string>
#include <vector>

#include "model/labels.h"

namespace perfstream {

struct Hazard {
  std::string name;  // one word
  std::string problem;
  std::string remedy;
};

// From the /proc and /sys under `root`.
std::vector<Hazard> FindHazards(const std::string& root = "");
std::string Virtualisation(const std::string& root = "");

// The file system and the device that hold a directory.
std::string DiskOf(const std::string& directory);

// Many short, equal pieces of work.
struct Speed {
  double per_second = 0;  // at the median
  double jitter = 0;      // from the 10th to the 90th percentile, in percent of the median
  double stolen = 0;      // the percent of the time that a hypervisor took
};
Speed MeasureCpu(double seconds);                                 // in steps
Speed MeasureDisk(const std::string& directory, double seconds);  // in bytes

// All of the above, in words.
std::string DescribeMachine(double seconds);

}  // namespace perfstream
