#include "sleepers.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace perfstream::recorder {
namespace {

constexpr int kMostStacksAtOnce = 16;
// The mutexes of glibc and Rust wait while their word has this value.
constexpr uint64_t kContended = 2;

uint64_t Nanoseconds() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

// The system call's number and arguments if it is in one, and then sp and pc.
std::vector<uint64_t> BlockedState(uint32_t tid) {
  std::array<char, 256> text = {};
  std::snprintf(text.data(), text.size(), "/proc/%u/syscall", tid);
  const int file = open(text.data(), O_RDONLY | O_CLOEXEC);
  const ssize_t size = file < 0 ? 0 : read(file, text.data(), text.size() - 1);
  close(file);
  std::vector<uint64_t> numbers;
  if (size <= 0) return numbers;
  text.at(size) = '\0';
  for (char *at = text.data(), *end = nullptr;; at = end) {
    const uint64_t number = std::strtoull(at, &end, 0);
    if (end == at) return numbers;
    numbers.push_back(number);
  }
}

bool WaitsForLock(const std::vector<uint64_t>& state) {
  if (state.size() < 4 || state[0] != SYS_futex) return false;
  const uint64_t operation = state[2] & FUTEX_CMD_MASK;
  return operation == FUTEX_LOCK_PI ||
         ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) && state[3] == kContended);
}

void TakeStack(uint32_t pid, uint32_t tid, const EventSink& sink) {
  static std::array<char, kStackBytes> stack;
  Event event = {.pid = pid, .tid = tid, .time = Nanoseconds()};
  const std::vector<uint64_t> state = BlockedState(tid);
  if (state.size() < 3) return;
  event.kind = WaitsForLock(state) ? Event::kLockStack : Event::kWaitStack;
  event.registers = {.pc = state.back(), .sp = state[state.size() - 2]};
  const iovec ours = {stack.data(), stack.size()};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in another process.
  const iovec theirs = {reinterpret_cast<void*>(event.registers.sp), stack.size()};
  const ssize_t got = process_vm_readv(static_cast<pid_t>(tid), &ours, 1, &theirs, 1, 0);
  event.bytes = got > 0 ? got : 0;
  event.until = Nanoseconds();
  sink(event, stack.data());
}

}  // namespace

void Sleepers::Notice(const Event& event) {
  if (event.kind == Event::kExit) threads_.erase(event.tid);
  if (event.kind != Event::kSleep && event.kind != Event::kWake) return;
  // Each CPU has its own ring, so a thread's events may come out of order.
  Thread& thread = threads_[event.tid];
  if (event.time > thread.switched) thread = {event.pid, event.time, event.kind == Event::kSleep};
}

void Sleepers::TakeStacks(const EventSink& sink) {
  int taken = 0;
  for (auto& [tid, thread] : threads_) {
    if (!thread.wanted) continue;
    thread.wanted = false;
    TakeStack(thread.pid, tid, sink);
    if (++taken == kMostStacksAtOnce) return;
  }
}

}  // namespace perfstream::recorder
