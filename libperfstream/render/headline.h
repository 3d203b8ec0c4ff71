// What a stream's rows come to, in the same words in a table, a report and a comment.
//
// The first word always agrees with the exit status, because scripts read both. Green says more
// than that: everything was measured, compared and steady enough to tell. A pass that falls short
// of it has a state of its own. Calling that a warning was rejected, since only the policy may
// decide what warns.
#pragma once

#include <string>
#include <vector>

#include "base/doubt.h"
#include "render/rows.h"

namespace perfstream {

struct Headline {
  enum class State { kUngraded, kPass, kPartialPass, kWarn, kFail };

  State state = State::kUngraded;
  std::string text;  // "FAIL: 1 regressed, 2 warnings, 30 unchanged"

  Tone tone() const;
};

// `absent_bots` counts the machines that should have sent results and did not.
Headline HeadlineOf(const std::vector<ResultRow>& rows, const std::vector<Doubt>& doubts = {},
                    size_t absent_bots = 0);

// What the noise leaves open, for the end of a summary: how large a slowdown a noisy row could
// hide, and whether some noise is unknown. It is empty or begins with its own separator.
std::string NoiseCaveats(const std::vector<ResultRow>& rows);

// A sentence on how large a slowdown the rows that passed could hide, where NoiseCaveats is empty.
std::string Sensitivity(const std::vector<ResultRow>& rows);

}  // namespace perfstream
