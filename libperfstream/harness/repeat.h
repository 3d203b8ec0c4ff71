// Which tests are worth running again, after the gate has judged a run.
#pragma once

#include <string>

#include "base/doubt.h"
#include "harness/plan.h"

namespace perfstream {

// Keeps the cases that are unsure or failed in the checked stream `file`, and narrows the scope to
// them, so that the others do not count as missing. Throws if there are none.
void KeepUnsureAndFailed(const std::string& file, Plan& plan, Doubts& doubts);

}  // namespace perfstream
