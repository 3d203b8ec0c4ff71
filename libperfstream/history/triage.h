// The regressions of a history, and what people have said of each.
//
// Regressions are found afresh each time and never stored, because later results may move a step by
// a few commits. A mark names the commit at which the step then lay, and goes with the nearest one.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "history/changes.h"
#include "model/mark.h"

namespace perfstream {

struct Regression {
  Change change;
  TriageState state = TriageState::kOpen;
  const Mark* mark = nullptr;  // the latest
};

// Series that stepped together, the largest change first. Never empty.
using TriageItem = std::vector<Regression>;

// Newest first. They point into `series` and `marks`, of which the oldest comes first.
std::vector<TriageItem> Triage(std::span<const Series> series, const std::vector<Mark>& marks);

// For every series of the items at a commit, which is named by its id, the start of that, or its
// tag. Each is a copy of `said`.
std::vector<Mark> MarksAt(const std::vector<TriageItem>& items, std::string_view commit,
                          const Mark& said);

}  // namespace perfstream
