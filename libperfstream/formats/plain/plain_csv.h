// The plain CSV format. See csv-to-subunit(1).
#pragma once

#include <optional>

#include "formats/common/local_number.h"
#include "formats/common/metric_defaults.h"

namespace perfstream {

// Without `decimal_mark`, the file's own numbers must show it.
void ReadPlainCsv(Input& input, std::optional<DecimalMark> decimal_mark, ResultSink& sink,
                  MetricDefaults& defaults);

}  // namespace perfstream
