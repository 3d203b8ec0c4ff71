#include "model/possible.h"

#include "model/units.h"

namespace perfstream {
namespace {

bool IsAmountOf(std::string_view base, std::string_view unit) {
  const std::string name = ToBaseUnit(unit).name;
  return name.substr(0, name.find('/')) == base;
}

}  // namespace

bool IsSpeed(std::string_view unit, Better better) {
  if (better == Better::kLower) return IsAmountOf("s", unit);
  const std::string name = ToBaseUnit(unit).name;
  return better == Better::kHigher && (name.ends_with("/s") || name == "fps" || name == "Hz");
}

bool IsImpossible(double value, double usual, std::string_view unit, Better better,
                  double resolution) {
  if (value > 0 || !(usual > 0) || better == Better::kNeither) return false;
  if (value < 0) return IsSpeed(unit, better) || IsAmountOf("B", unit);
  return IsSpeed(unit, better) && usual > 2.5 * resolution;
}

}  // namespace perfstream
