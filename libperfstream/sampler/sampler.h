// Profiles of any native program, by sampling. It needs no hardware counters, no frame pointers and
// no privileges. The command runs under the small program in recorder/, and is read afterwards.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "profile/profile.h"

namespace perfstream {

class Binary;

struct Sampling {
  uint64_t period = 0;  // in nanoseconds of CPU time
  bool waits = true;

  // About 2,000 samples a second, or fewer where that would make too many.
  static Sampling ForCpuSeconds(double seconds);
  // The words to put before a command's.
  std::vector<std::string> Prefix(const std::string& recorder, const std::string& recording) const;
};

// The recorder of the installation at `prefix`.
std::string RecorderProgram(const std::string& prefix);

struct RecordedRun {
  std::string recording;  // a file
  Sampling sampling;
  std::string process;  // a name for the root of each stack, if any
  double weight = 1;    // less where several recordings make one run
  // Only the samples between these count, in nanoseconds of CLOCK_MONOTONIC.
  uint64_t from = 0;
  uint64_t to = UINT64_MAX;
};

// Keeps the binaries that it has read, for the next recording of the same programs.
class RecordingReader {
 public:
  // Gives the path at which we can read a file that the command mapped, or "".
  using Locator = std::function<std::string(const std::string&)>;
  explicit RecordingReader(Locator locate = nullptr);
  ~RecordingReader();

  // Adds its stacks to one run of a profile in nanoseconds.
  void Read(const RecordedRun& recorded, size_t run, ProfileBuilder& profile);

 private:
  class Replay;
  Binary* BinaryNamed(const std::string& name);

  Locator locate_;
  std::map<std::string, std::unique_ptr<Binary>> binaries_;
};

}  // namespace perfstream
