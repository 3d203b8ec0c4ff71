// The output of `go test -bench`, as text or with -json. See gobench-to-subunit(1).
#pragma once

#include "formats/common/hints.h"

namespace perfstream {

void ReadGobench(Input& input, ResultSink& sink, MetricHints& hints);

}  // namespace perfstream
