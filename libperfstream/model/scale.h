// Which parameters of a test's id can be the size of its problem.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfstream {

struct Scale {
  std::string test;  // the id without this parameter, which the test's other sizes share
  std::string parameter;
  double size = 0;
};

// One for each parameter whose value is a positive, finite number, and for each part of the name
// after a slash that is a whole one.
std::vector<Scale> ScalesOf(std::string_view test);

}  // namespace perfstream
