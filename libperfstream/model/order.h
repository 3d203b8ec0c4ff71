// Which of two results is newer.
//
// There are three clocks, best first: the commit's first-parent depth, the commit's time, and the
// time of measuring. Depth is best because committers' clocks lie, and the time of measuring is
// worst because a slow bot or a back-fill measures old commits late. A clock counts only if every
// result concerned has it, since values of different clocks cannot be compared.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "model/labels.h"

namespace perfstream {

struct Position {
  enum Clock { kDepth, kCommitTime, kMeasured, kClocks };
  std::array<std::optional<double>, kClocks> clocks;
};

Position PositionOf(const Labels& labels);

// By the best clock that both have and on which they differ. False if there is none.
bool IsOlder(const Position& first, const Position& second);
bool IsOlder(const Labels& first, const Labels& second);

// The indices of `positions`, oldest first, by the clocks that all of them have. Those that no
// clock tells apart stay in the order given.
std::vector<size_t> OldestFirst(std::span<const Position> positions);

}  // namespace perfstream
