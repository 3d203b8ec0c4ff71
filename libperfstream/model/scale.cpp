#include "model/scale.h"

#include <cmath>

#include "base/number.h"
#include "model/result.h"

namespace perfstream {

std::vector<Scale> ScalesOf(std::string_view test) {
  const ParsedTestId id = ParseTestId(test);
  std::vector<Scale> scales;
  for (size_t i = 0; i < id.parameters.size(); ++i) {
    const double size = ParseNumber(id.parameters[i].value).value_or(0);
    if (!(size > 0) || std::isinf(size)) continue;
    std::vector<Label> others = id.parameters;
    others.erase(others.begin() + i);
    scales.push_back({TestId(id.name, others), id.parameters[i].key, size});
  }
  return scales;
}

}  // namespace perfstream
