// Times commands, through the small program in stopwatch/.
#pragma once

#include <string>
#include <vector>

#include "harness/invocation.h"
#include "process/child.h"

namespace perfstream {

struct Timing {
  double seconds = 0;
  double cpu_seconds = 0;
  double peak_bytes = 0;
};

struct Job {
  std::string what;  // "the command"
  Invocation invocation;
  Variables variables;
  std::string path_before;  // with their colons
  std::string path_after;
  std::string directory;
  std::string output;
  std::string errors;  // Both streams are kept whole, unless the files are one.
  double seconds = 0;
  bool spare_leftovers = false;  // until a later job ends
};

class Stopwatch {
 public:
  static std::string Program();

  // `launcher` runs Program(), perhaps in a container. Throws Failure if that does not start.
  Stopwatch(const std::vector<std::string>& launcher, std::string log);
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch();

  // Throws Failure unless the command succeeds.
  Timing Time(const Job& job);

 private:
  void Receive(void* reply, size_t bytes, double seconds);
  void Close();

  std::string log_;
  Child child_;
  int requests_;
  int replies_;
};

}  // namespace perfstream
