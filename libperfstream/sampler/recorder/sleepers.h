// The stacks of threads that are asleep.
//
// The kernel tells anybody when a thread sleeps, but gives its stack only to the privileged. A
// parent may read it all the same, from /proc and the thread's memory, for as long as the sleep
// lasts. So we look every millisecond, and short sleeps are caught by chance.
#pragma once

#include <unordered_map>

#include "rings.h"

namespace perfstream::recorder {

class Sleepers {
 public:
  void Notice(const Event& event);
  // Of each thread that has fallen asleep since the last call.
  void TakeStacks(const EventSink& sink);

 private:
  struct Thread {
    uint32_t pid = 0;
    uint64_t switched = 0;
    bool wanted = false;
  };

  std::unordered_map<uint32_t, Thread> threads_;
};

}  // namespace perfstream::recorder
