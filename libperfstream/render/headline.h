// What a stream's rows come to, in the same words in a table, a report and a comment.
#pragma once

#include <string>
#include <vector>

#include "render/rows.h"

namespace perfstream {

struct Headline {
  enum class State { kUngraded, kPass, kWarn, kFail };

  State state = State::kUngraded;
  std::string text;  // "FAIL: 1 regressed, 2 warnings, 30 unchanged"

  Tone tone() const;
};

Headline HeadlineOf(const std::vector<ResultRow>& rows);

// What the rows were compared with: one line if that is the same for all, and otherwise a line for
// each baseline, which says whose it is.
std::vector<std::string> BaselineLines(const std::vector<ResultRow>& rows);

}  // namespace perfstream
