#include "formats/common/resolution.h"

#include <algorithm>
#include <cmath>

#include "base/number.h"

namespace perfstream {

double ResolutionOf(std::string_view printed) {
  const size_t last = printed.find_last_of("0123456789");
  if (last == printed.npos) return 0;
  printed = printed.substr(0, last + 1);
  const size_t end = std::min(printed.find_last_of("eE"), printed.size());
  const size_t point = printed.rfind('.', end);
  const size_t decimals = point == printed.npos ? 0 : end - point - 1;
  const double exponent =
      end < printed.size() ? ParseNumber(printed.substr(end + 1)).value_or(0) : 0;
  return std::pow(10.0, std::clamp(exponent - static_cast<double>(decimals), -300.0, 300.0));
}

}  // namespace perfstream
