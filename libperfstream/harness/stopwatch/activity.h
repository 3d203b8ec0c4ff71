// Watches whether a command's processes wait, or work side by side.
//
// CPU time can stand in for wall time only if they do neither. Comparing the two times does not
// show it on a busy machine, where a process also waits for a free CPU. Counting context switches
// does not either, since one switch may be a long sleep. So the threads' states are sampled from
// /proc, where a thread that only lacks a CPU counts as running. This needs no privilege and works
// in a container.
#pragma once

#include <sys/types.h>

#include <map>

namespace perfstream::stopwatch {

class Activity {
 public:
  // Of the process `root` and its descendants, `elapsed` seconds after its start.
  void Sample(pid_t root, double elapsed);

  // The seconds in which no thread could run.
  double waiting() const { return waiting_; }
  // The CPU seconds that threads could have spent beside the busiest one, given the cores.
  double parallel() const;
  // The CPU seconds that the samples have seen.
  double cpu() const { return cpu_; }

 private:
  double sampled_at_ = 0;
  double waiting_ = 0;
  double parallel_ = 0;
  double cpu_ = 0;
  std::map<pid_t, double> cpu_by_thread_;
  std::map<pid_t, double> cpu_in_overlap_;  // since more than one thread became able to run
};

}  // namespace perfstream::stopwatch
