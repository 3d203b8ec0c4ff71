// What the harness and the stopwatch say to each other. Both come from one build.
#pragma once

#include <sched.h>

#include <cstdint>

namespace perfstream::stopwatch {

// What becomes of the processes that a command leaves running. None outlives the stopwatch.
enum class Leftovers : uint32_t {
  kEnd,
  kKeep,         // until a later command ends, if this one succeeds
  kKeepDaemons,  // Only those that left the command's process group are kept.
};

// Followed by `bytes` of strings, each ended by a NUL: the fields, the words, then NAME=VALUE.
struct Request {
  double seconds;
  uint32_t bytes;
  uint32_t words;
  Leftovers leftovers;
  uint32_t keep_output;  // all of it, and not just its end
  uint32_t watch_activity;
  cpu_set_t cpus;  // empty for any
};

enum Field { kDirectory, kInput, kOutput, kErrors, kPathBefore, kPathAfter, kScript, kFields };

constexpr int64_t kMaxOutputBytes = int64_t{1} << 30;

// An empty one greets the harness.
struct Reply {
  enum : int32_t { kEnded, kNotStarted, kNotPinned, kTimedOut, kTooMuchOutput } outcome;
  int32_t code;  // from wait, or an errno
  double seconds;
  double cpu_seconds;
  double peak_bytes;
  double waiting_seconds;  // These two only with `watch_activity`.
  double parallel_seconds;
  int64_t waits;
};

}  // namespace perfstream::stopwatch
