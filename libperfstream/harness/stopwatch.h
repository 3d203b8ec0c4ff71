// Runs and times commands, through the small program in stopwatch/, whose source says why that is a
// program of its own.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/invocation.h"
#include "harness/stopwatch/protocol.h"
#include "process/child.h"

namespace perfstream {

struct Timing {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_bytes = 0;
  // Only with `watch_activity`: the time in which none of the command's threads could run, and the
  // CPU time that they could have spent side by side.
  double waiting_seconds = 0;
  double parallel_seconds = 0;
  int64_t waits = 0;  // how often a thread gave up its CPU of its own accord
};

// One command, with all that its process needs.
struct ProcessSpec {
  std::string what;  // for messages: "the command", "the build"
  Invocation invocation;
  Variables variables;
  std::string path_before;  // These two go around PATH, and include their colons.
  std::string path_after;
  std::string directory;
  std::string input = "/dev/null";
  std::string output;
  std::string errors;  // Both streams are kept whole, unless the files are one.
  double seconds = kForever;
  int worst_status = 0;  // that is no failure
  stopwatch::Leftovers leftovers = stopwatch::Leftovers::kEnd;
  std::vector<int> cpus;  // to pin it to
  bool watch_activity = false;
};

class Stopwatch {
 public:
  static std::string Program();

  // `launcher` runs Program(), perhaps in a container. Throws Failure if that does not start.
  Stopwatch(const std::vector<std::string>& launcher, std::string log);
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch();

  // Throws Failure unless the command succeeds. Status 77 skips, as in Automake.
  Timing Time(const ProcessSpec& spec);
  // The same in two halves, so that several stopwatches can run at once.
  void Start(const ProcessSpec& spec) const;
  Timing Finish(const ProcessSpec& spec);

 private:
  void Receive(void* reply, size_t bytes, double seconds);
  void Close();

  std::string log_;
  Child child_;
  int requests_;
  int replies_;
};

}  // namespace perfstream
