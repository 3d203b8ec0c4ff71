// A candidate against the recent level of its history, with the noise that the history shows.
//
// That noise includes what differs between machines, days and builds, which the runs of one commit
// cannot show. On shared runners it has two features that shape the method. Much of it is common to
// the suite, so each test is also estimated without what the others predict. And it has spikes far
// beyond any bell curve, which one run cannot tell from a regression, so a candidate that is no
// further out than the suite's past spikes may not fail until it has been measured again.
//
// Widening the limits until spikes fit inside was rejected: twice the time then passed nine times
// in ten. Judging only without the common part was rejected too, since a change that slows every
// test would vanish.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "stats/evidence.h"
#include "stats/shift.h"

namespace perfstream {

struct HistoryShifts {
  std::optional<Shift> plain;  // There is none where the history is too short.
  // There is one only where the plain shift is over the fail limit and other tests share its noise.
  std::optional<Shift> without_machine;
};

// `values` holds each comparison as Scale gives it.
std::vector<HistoryShifts> ShiftsFromHistory(std::span<const Comparison> suite,
                                             std::span<const Scaled> values);

}  // namespace perfstream
