// A figure as logs print it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/common/local_number.h"

namespace perfstream {

struct LogFigure {
  double value = 0;
  std::string printed;       // its last digits, with a point for the decimal mark
  bool is_duration = false;  // written as 1:01.5 or 1m1.5s, and so in seconds
};

// Nothing if `text` is no number. Throws if it is ambiguous, as 1,234 is with an unknown mark.
std::optional<LogFigure> ParseLogFigure(std::string_view text, DecimalMark mark);

}  // namespace perfstream
