// What every view says around its rows. None of the text is escaped.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/doubt.h"
#include "render/rows.h"

namespace perfstream {

struct Remark {
  std::string text;
  Tone tone = Tone::kPlain;
  std::string commands;  // lines of shell that follow it, if any
};

// What the rows were compared with: one line if that is the same for all, and otherwise a line for
// each baseline, which says whose it is.
std::vector<std::string> BaselineLines(const std::vector<ResultRow>& rows);

// The doubts on a stream's markers, each once, with the warnings first.
std::vector<Doubt> DoubtsOf(const std::vector<Result>& results);
Remark RemarkOn(const Doubt& doubt);

// The geometric mean of each machine's changes, where the gate gave one.
std::vector<const Verdict*> OverallOf(const std::vector<Result>& results);
Remark RemarkOn(const Verdict& overall);

// How to run again, or no text if no row is unsure.
Remark UnsureAdvice(const std::vector<ResultRow>& rows);

// The means, the doubts and the advice, in that order. Notes beyond `max_notes` are only counted.
std::vector<Remark> RemarksOf(const std::vector<Result>& results,
                              const std::vector<ResultRow>& rows, size_t max_notes = SIZE_MAX);

}  // namespace perfstream
