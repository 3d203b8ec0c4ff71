// The gate, for a baseline that comes as a stream.
#pragma once

#include "baseline/stream/stream_baseline.h"
#include "gate/check.h"

namespace perfstream {

// Whether a stream holds a baseline of its own, as perfstream-run's of several versions does.
bool HoldsBaseline(const std::vector<Result>& run);

// The run comes from a Merger. With an empty `baseline`, its results with that role serve.
Checked CheckAgainst(std::vector<Result> run, const std::vector<Result>& baseline,
                     const CheckOptions& options);
// For a baseline that has been added in full, and not finished.
Checked CheckAgainst(std::vector<Result> run, StreamBaseline& baseline,
                     const CheckOptions& options);

}  // namespace perfstream
