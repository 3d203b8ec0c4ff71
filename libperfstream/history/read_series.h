// The input of a program that draws conclusions from a whole history.

#pragma once

#include <vector>

#include "history/series.h"
#include "model/stream.h"

namespace perfstream {

// Throws if the stream holds no series, and says so if it is broken.
std::vector<Series> ReadSeries(ResultReader& in, const Policy& policy);

}  // namespace perfstream
