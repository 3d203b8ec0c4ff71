// Bencher Metric Format.
#pragma once

#include "formats/common/hints.h"
#include "json/json.h"

namespace perfstream {

// {BENCHMARK: {MEASURE: {"value": N}}}
bool IsBencher(const Json& value);
void AddBencher(const Json& document, uint64_t run, MetricHints& hints, ResultSink& sink);

}  // namespace perfstream
