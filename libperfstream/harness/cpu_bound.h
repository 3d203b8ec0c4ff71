// Whether CPU time is an honest measure of a command.
//
// Other work on the machine stretches a command's wall time but hardly its CPU time. The two agree
// on an idle machine only if the command never waits and never uses two cores. Otherwise a version
// could add a sleep, or lose its threads, and keep its CPU time. So every run is watched, not just
// the first.
//
// How long a command waits is sampled, and on a busy machine the samples miss a sleep of a few
// milliseconds. How often it waits is counted exactly, but says nothing by itself, since a shell
// waits for each of its children. So the lengths are held to a limit, and the counts to the other
// versions'.
#pragma once

#include <string>
#include <vector>

#include "harness/stopwatch.h"

namespace perfstream {

class CpuBoundCheck {
 public:
  // It leaves out the worst run, so it needs this many.
  static constexpr int kLeastRuns = 2;

  void Add(const Timing& run) { runs_.push_back(run); }

  // Why wall time has to be used, as in "it sleeps or waits". Empty if CPU time will do.
  std::string Objection() const;
  // Whether all of its runs wait more often than nearly all of the other version's.
  bool WaitsMoreOftenThan(const CpuBoundCheck& other) const;

 private:
  std::vector<Timing> runs_;
};

}  // namespace perfstream
