// What a machine is, and what will make its results noisy. See perfstream-host(1).
#pragma once

#include <string>
#include <vector>

#include "model/labels.h"

namespace perfstream {

struct NoiseSource {
  std::string name;  // one word
  std::string problem;
  std::string remedy;
};

// From the /proc and /sys under `root`.
std::vector<NoiseSource> FindNoiseSources(const std::string& root = "");
std::string Virtualisation(const std::string& root = "");

// All of the above in words, with the speeds of the CPU and the disk, measured for `seconds`.
std::string DescribeMachine(double seconds);

}  // namespace perfstream
