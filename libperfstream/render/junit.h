// JUnit XML, as Jenkins and GitLab read it.
#pragma once

#include <string>
#include <vector>

#include "render/rows.h"

namespace perfstream {

// A case for each result. `rows` are in the order of RowsOf.
std::string RenderJunit(const std::vector<ResultRow>& rows);

}  // namespace perfstream
