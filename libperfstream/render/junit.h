// JUnit XML, as Jenkins and GitLab read it.
#pragma once

#include <string>
#include <vector>

#include "render/rows.h"

namespace perfstream {

// A case for each result. `rows` are those of `results`, in the order of RowsOf. JUnit has no
// warnings, so doubts that warn make one more case, which is skipped and so is not shown as green.
std::string RenderJunit(const std::vector<Result>& results, const std::vector<ResultRow>& rows);

}  // namespace perfstream
