// Two profiles as one tree of functions, for a differential flame graph.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace perfstream {

// An Explanation's `stacks`: a mean run of each, without the calls that are too small to draw.
std::string EncodeFlameStacks(const Profile& before, const Profile& after);

struct FlameBox {
  std::string name;
  size_t depth = 0;
  double start = 0;  // Its left edge, where widths are `after`.
  double before = 0;
  double after = 0;
};

// "parse: 12 ms before, 18 ms now (+6 ms)".
std::string Describe(const FlameBox& box, std::string_view unit);
// Light enough for dark text.
std::string ColourOf(const FlameBox& box);
constexpr std::string_view kFlameLegend =
    "Each box is a function, under its caller, and as wide as its cost now. Orange grew and blue "
    "shrank.";

// Each box before those that it calls. The first stands for the whole. None if `stacks` is damaged.
std::vector<FlameBox> FlameBoxes(std::string_view stacks);

}  // namespace perfstream
