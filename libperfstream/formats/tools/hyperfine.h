// hyperfine's JSON and CSV. See hyperfine-to-subunit(1).
#pragma once

#include "formats/common/sink.h"

namespace perfstream {

void ReadHyperfine(Input& input, ResultSink& sink);

}  // namespace perfstream
