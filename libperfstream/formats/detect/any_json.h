// The well-known JSON, Bencher's and github-action-benchmark's. See json-to-subunit(1).
#pragma once

#include "formats/common/metric_defaults.h"

namespace perfstream {

void ReadAnyJson(Input& input, ResultSink& sink, MetricDefaults& defaults);

}  // namespace perfstream
