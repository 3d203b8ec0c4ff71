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
  // Google Benchmark and Go put sizes in the name: BM_Parse/100, or Parse/size=100/json.
  for (size_t start = id.name.find('/'); start != id.name.npos;) {
    const size_t end = id.name.find('/', ++start);
    const std::string piece = id.name.substr(start, end - start);
    const size_t digits = piece.find_first_of(":=") + 1;
    if (const int64_t size = ParseInteger(piece.substr(digits)).value_or(0); size > 0) {
      const std::string name =
          std::string(id.name).replace(start + digits, piece.size() - digits, "n");
      scales.push_back({TestId(name, id.parameters),
                        digits == 0 ? "n" : piece.substr(0, digits - 1),
                        static_cast<double>(size)});
    }
    start = end;
  }
  return scales;
}

}  // namespace perfstream
