// The kernel's sampling of a process and its descendants: perf_event_open(2), once for each CPU.
#pragma once

#include <poll.h>
#include <sys/types.h>

#include <functional>
#include <vector>

#include "event.h"

namespace perfstream::recorder {

using EventSink = std::function<void(const Event&, const void* bytes)>;

class Rings {
 public:
  // Sampling begins when the process execs. Returns an errno.
  int Open(pid_t pid, uint64_t period, bool switches);

  bool sees_kernel() const { return sees_kernel_; }
  // One becomes readable when its ring is a quarter full.
  std::vector<pollfd> Descriptors() const;
  void Drain(const EventSink& sink);

 private:
  struct Ring {
    int descriptor;
    void* memory;
  };

  int Try(pid_t pid, uint64_t period, bool switches);
  void Close();

  std::vector<Ring> rings_;
  size_t bytes_ = 0;  // of each, without its first page
  bool sees_kernel_ = true;
  std::vector<uint64_t> wrapped_;
};

}  // namespace perfstream::recorder
