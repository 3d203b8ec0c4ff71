// JMH's JSON. See jmh-to-subunit(1).
#pragma once

#include "formats/common/hints.h"

namespace perfstream {

void ReadJmh(Input& input, ResultSink& sink, MetricHints& hints);

}  // namespace perfstream
