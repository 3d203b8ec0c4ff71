// Steps that may have happened at one commit are placed there together.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace perfstream {

// Where a step of one series may lie.
struct StepPlaces {
  // The commits of some neighbouring values, increasing.
  std::vector<uint32_t> commits;
  // For a step between each of those values and the next: by how much its log likelihood falls
  // short of the best place's.
  std::vector<double> costs;
  size_t test = 0;
};

// For each step, an index into its costs. `commit_count` is the length of the whole history.
std::vector<size_t> PlaceTogether(std::span<const StepPlaces> steps, size_t commit_count);

}  // namespace perfstream
