// pytest-benchmark's JSON. See pytest-benchmark-to-subunit(1).
#pragma once

#include <string>

#include "formats/common/metric_defaults.h"

namespace perfstream {

// The JSON has no statuses, so they come from the JUnit file of the same run, if one is named.
void ReadPytestBenchmark(const std::string& junit, Input& input, ResultSink& sink,
                         MetricDefaults& defaults);

}  // namespace perfstream
