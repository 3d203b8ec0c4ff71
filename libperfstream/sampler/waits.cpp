#include "sampler/waits.h"

#include <algorithm>
#include <bit>

namespace perfstream {

void WaitTally::Notice(const recorder::Event& event) {
  using recorder::Event;
  const bool runs = event.kind == Event::kWake || event.kind == Event::kFork ||
                    event.kind == Event::kExec || event.kind == Event::kSample;
  if (!runs && event.kind != Event::kSleep && event.kind != Event::kExit) return;
  if (const auto last = asleep_.find(last_asleep_); awake_.empty() && last != asleep_.end()) {
    last->second.alone += event.time - latest_;
  }
  latest_ = event.time;
  End(event.tid, event.time);
  if (runs) {
    awake_.insert(event.tid);
  } else if (awake_.erase(event.tid) > 0 && event.kind == Event::kSleep) {
    asleep_[last_asleep_ = event.tid] = {event.pid, event.time};
  }
}

void WaitTally::SetStack(const recorder::Event& event, Stack stack) {
  const auto found = asleep_.find(event.tid);
  if (found == asleep_.end()) return;
  found->second.stack = std::move(stack);
  found->second.stack_until = event.until;
  found->second.for_lock = event.kind == recorder::Event::kLockStack;
}

void WaitTally::End(uint32_t tid, uint64_t time) {
  auto node = asleep_.extract(tid);
  if (!node) return;
  Wait& wait = ended_.emplace_back(std::move(node.mapped()));
  wait.length = time - wait.start;
  // It woke while its stack was being read.
  if (wait.stack_until > time) wait = {wait.pid, wait.start, wait.length, wait.alone};
}

void WaitTally::ForEachWait(const std::function<void(const Stack&, double)>& visit) const {
  // Waits are alike if they are of one process, and within a factor of four in length.
  const auto kind = [](const Wait& wait) {
    return std::pair(wait.pid, std::bit_width(wait.length) / 2);
  };
  std::map<decltype(kind({})), std::vector<const Wait*>> caught;
  for (const Wait& wait : ended_) {
    if (!wait.stack.empty()) caught[kind(wait)].push_back(&wait);
  }
  for (const Wait& wait : ended_) {
    const Wait* like = &wait;
    if (const auto known = caught.find(kind(wait)); known != caught.end()) {
      like = *std::min(std::ranges::lower_bound(known->second, &wait), known->second.end() - 1);
    }
    const uint64_t counted = like->for_lock ? wait.length : wait.alone;
    if (counted > 0) visit(like->stack, static_cast<double>(counted));
  }
}

}  // namespace perfstream
