// The output of `go test -bench`, as text or with -json. See gobench-to-subunit(1).
#pragma once

#include "formats/common/metric_defaults.h"

namespace perfstream {

void ReadGobench(Input& input, ResultSink& sink, MetricDefaults& defaults);

}  // namespace perfstream
