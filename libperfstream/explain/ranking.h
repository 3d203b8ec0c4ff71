// Which functions grew, and which of them the diff is to blame for. See perfstream-explain(1).
#pragma once

#include "explain/sources.h"
#include "model/result.h"

namespace perfstream {

// Fills in the totals and the causes, and may add a note. `known_slower` says that a gate found the
// test slower, which a profile cannot show where a benchmark runs for a fixed time.
void RankCauses(const Sources& sources, bool known_slower, Explanation& explanation);

}  // namespace perfstream
