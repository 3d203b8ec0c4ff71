// The well-known JSON, Bencher's and github-action-benchmark's. See json-to-subunit(1).
#pragma once

#include "formats/common/hints.h"

namespace perfstream {

void ReadAnyJson(Input& input, ResultSink& sink, MetricHints& hints);

}  // namespace perfstream
