// How fine a value is. It is no finer than its tool prints it; see Metric::resolution.
#pragma once

#include <string_view>

namespace perfstream {

// What a step of the last digit is worth: 0.01 for "0.02", "1,234.50 ms" or "0:00.02", 1 for "100",
// and 100 for "1.2e3". The decimal mark is a point. It is 0 for a text without digits.
double ResolutionOf(std::string_view printed);

}  // namespace perfstream
