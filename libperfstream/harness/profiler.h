// Runs one version's commands under the sampler or under callgrind, wherever that version is.
#pragma once

#include <optional>
#include <string>

#include "harness/stopwatch.h"
#include "sampler/sampler.h"

namespace perfstream {

class PreparedVersion;

// Whatever runs a command throws Failure.
class Profiler {
 public:
  explicit Profiler(PreparedVersion& version);

  // Why the kernel will not sample here, or nothing.
  const std::string& Refusal();
  // Adds to one run of a profile in nanoseconds.
  void Sample(const ProcessSpec& spec, const Sampling& sampling, double weight, size_t run,
              ProfileBuilder& profile);

  // Returns the number of instructions.
  double RunUnderCallgrind(const ProcessSpec& spec);
  Profile LastCallgrindProfile() const;

  // As a result carries it.
  std::string Encode(Profile profile);

 private:
  std::string Recorder() const;
  void RunRecorder(std::vector<std::string> arguments);
  std::string CopyOutOfContainer(const std::string& file);

  PreparedVersion& version_;
  std::string counts_;  // the folder of callgrind's files
  std::optional<std::string> refusal_;
  std::optional<std::string> root_;
  RecordingReader recordings_;
};

}  // namespace perfstream
