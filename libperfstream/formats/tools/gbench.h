// Google Benchmark's JSON and console output. See gbench-to-subunit(1).
#pragma once

#include "formats/common/hints.h"

namespace perfstream {

void ReadGbench(Input& input, ResultSink& sink, MetricHints& hints);

}  // namespace perfstream
