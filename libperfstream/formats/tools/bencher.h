// Bencher Metric Format.
#pragma once

#include "formats/common/metric_defaults.h"
#include "json/json.h"

namespace perfstream {

// {BENCHMARK: {MEASURE: {"value": N}}}
bool IsBencher(const Json& value);
void AddBencher(const Json& document, uint64_t run, MetricDefaults& defaults, ResultSink& sink);

}  // namespace perfstream
