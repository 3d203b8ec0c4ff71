// JUnit XML. See junit-to-subunit(1).
#pragma once

#include "formats/common/hints.h"

namespace perfstream {

void ReadJunit(Input& input, ResultSink& sink, MetricHints& hints);

}  // namespace perfstream
