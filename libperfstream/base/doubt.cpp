#include "base/doubt.h"

#include <algorithm>

namespace perfstream {

void Doubts::Add(Doubt doubt) {
  constexpr long kMostOfOneWeight = 100;
  if (std::ranges::count(all_, doubt.is_warning, &Doubt::is_warning) >= kMostOfOneWeight) {
    doubt.text =
        doubt.is_warning ? "further warnings are not shown" : "further notes are not shown";
  }
  if (std::ranges::count(all_, doubt) > 0) return;
  all_.push_back(std::move(doubt));
  if (listener_) listener_(all_.back());
}

}  // namespace perfstream
