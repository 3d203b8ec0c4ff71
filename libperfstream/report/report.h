// A stream as static pages. See perfstream-report(1).
#pragma once

#include <string>
#include <vector>

#include "history/series.h"
#include "render/rows.h"

namespace perfstream {

// Writes index.html and the files that it needs. `results` come from a Merger.
void WriteReport(const std::vector<Result>& results, Verdicts verdicts,
                 const std::vector<Series>& series, const std::string& directory);

}  // namespace perfstream
