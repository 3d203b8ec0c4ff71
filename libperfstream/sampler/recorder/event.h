// What the recorder writes and the sampler reads. Both come from one build.
#pragma once

#include <cstdint>

namespace perfstream::recorder {

// All that unwinding needs. An unknown one is 0.
struct Registers {
  uint64_t pc;
  uint64_t sp;
  uint64_t fp;
  uint64_t link;
};

// Followed by `bytes`: a stack from `sp` upwards, or a file's name. A recording is not in order.
struct Event {
  enum Kind : uint32_t {
    kSample,
    kKernelSample,  // with the registers of the code that called the kernel
    kSleep,
    kWake,
    kWaitStack,  // of a thread that was asleep from `time` to `until`
    kLockStack,  // the same, where it waited for a lock
    kMap,
    kFork,  // `count` is the parent process.
    kExec,
    kExit,
    kLost,          // `count` records
    kUnseenKernel,  // `count` nanoseconds that the kernel did not let us sample
  };

  Kind kind;
  uint32_t bytes;
  uint32_t pid;
  uint32_t tid;
  uint64_t time;  // CLOCK_MONOTONIC, in nanoseconds
  uint64_t until;
  uint64_t count;
  Registers registers;
  struct {
    uint64_t start;
    uint64_t size;
    uint64_t offset;
  } map;
};

// Half of this cut three stacks in four of a program with a large local table.
constexpr uint32_t kStackBytes = 32 << 10;

// The recorder leaves out what would make a recording larger, and counts it as lost.
constexpr uint64_t kMaxRecordingBytes = uint64_t{1000} << 20;

}  // namespace perfstream::recorder
