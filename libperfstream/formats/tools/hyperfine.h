// hyperfine's JSON and CSV. See hyperfine-to-subunit(1).
#pragma once

#include "formats/common/sink.h"

namespace perfstream {

// With `ignore_failure`, a command may exit with a status other than 0, as diff and grep do.
void ReadHyperfine(bool ignore_failure, Input& input, ResultSink& sink);

}  // namespace perfstream
