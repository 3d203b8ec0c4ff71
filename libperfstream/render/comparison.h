// The answer to a quick check: two distributions, one sentence, and why.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"
#include "render/grid.h"

namespace perfstream {

// `results` come from a Merger, and are of two versions that a gate has compared. Unless there is
// just one gated metric, the table stands in for the sentence.
std::string RenderComparison(const std::vector<Result>& results, const Screen& screen);

}  // namespace perfstream
