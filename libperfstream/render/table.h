// A stream's results as a table, in any format.
#pragma once

#include <string>
#include <vector>

#include "render/grid.h"
#include "render/rows.h"

namespace perfstream {

struct TableOptions {
  Format format = Format::kText;
  std::string columns;  // a label whose values go side by side
  Screen screen;
  bool offers_remedy = true;
};

// `results` come from a Merger.
std::string RenderTable(const std::vector<Result>& results, Verdicts verdicts,
                        TableOptions options);

}  // namespace perfstream
