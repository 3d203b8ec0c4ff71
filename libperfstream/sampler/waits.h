// Which waiting counts in a profile, and on which stack.
//
// Most waits only repeat another thread's time: a parent's for its child, or an idle worker's. They
// would grow with any slowdown, and outrank its cause. So a wait counts only while every thread is
// asleep, and only for the last to fall asleep. A wait for a lock counts in full.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "profile/profile.h"
#include "sampler/recorder/event.h"

namespace perfstream {

class WaitTally {
 public:
  // Any event, in order of time.
  void Notice(const recorder::Event& event);
  // For an event that has the stack of a sleeping thread, in its turn.
  void SetStack(const recorder::Event& event, Stack stack);

  // A wait whose stack was missed takes that of the next one like it, or else has none.
  void ForEachWait(const std::function<void(const Stack&, double nanoseconds)>& visit) const;

 private:
  struct Wait {
    uint32_t pid = 0;
    uint64_t start = 0;
    uint64_t length = 0;
    uint64_t alone = 0;  // the part in which nothing ran
    Stack stack;
    uint64_t stack_until = 0;
    bool for_lock = false;
  };

  void End(uint32_t tid, uint64_t time);

  std::unordered_map<uint32_t, Wait> asleep_;  // by thread
  std::set<uint32_t> awake_;
  uint32_t last_asleep_ = 0;
  uint64_t latest_ = 0;
  std::vector<Wait> ended_;
};

}  // namespace perfstream
