// BuildStream's log. See bst-to-subunit(1).
#pragma once

#include "formats/common/sink.h"

namespace perfstream {

void ReadBst(Input& input, ResultSink& sink);

}  // namespace perfstream
