#include "harness/profiler.h"

#include "base/files.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "harness/prepared_version.h"
#include "process/git.h"
#include "profile/callgrind.h"
#include "profile/pprof.h"

namespace perfstream {
namespace {

constexpr double kValgrindSlowdown = 50;
constexpr double kSamplingSlowdown = 2;

ProcessSpec RunUnder(std::vector<std::string> words, ProcessSpec spec) {
  const Invocation& command = spec.invocation;
  for (const std::string& word : command.words.empty() ? command.Arguments({}) : command.words) {
    words.push_back(word);
  }
  spec.invocation = {std::move(words)};
  return spec;
}

}  // namespace

Profiler::Profiler(PreparedVersion& version)
    : version_(version),
      counts_(version.scratch() + "/profiles"),
      recordings_(version.config().image.empty()
                      ? RecordingReader::Locator()
                      : [this](const std::string& file) { return CopyOutOfContainer(file); }) {}

std::string Profiler::Recorder() const {
  return version_.config().image.empty() ? HostRecorder() : kRecorderInContainer;
}

void Profiler::RunRecorder(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), Recorder());
  const std::string log = version_.scratch() + "/recorder.log";
  version_.stopwatch().Time({.what = "the recorder",
                             .invocation = {std::move(arguments)},
                             .directory = "/",
                             .output = log,
                             .errors = log});
}

std::string Profiler::CopyOutOfContainer(const std::string& file) {
  std::string copy = version_.NewDirectory() + "/binary";
  try {
    RunRecorder({"--copy", file, copy});
  } catch (const Failure&) {
    return "";  // The command removed it. Its samples go by its name alone.
  }
  return copy;
}

const std::string& Profiler::Refusal() {
  if (refusal_) return *refusal_;
  try {
    RunRecorder({"--probe"});
  } catch (const Failure& failure) {
    return refusal_.emplace(failure.output().empty() ? failure.what() : Trim(failure.output()));
  }
  return refusal_.emplace();
}

void Profiler::Sample(const ProcessSpec& spec, const Sampling& sampling, double weight, size_t run,
                      ProfileBuilder& profile) {
  const std::string recording = version_.scratch() + "/recording";
  ProcessSpec sampled = RunUnder(sampling.Prefix(Recorder(), recording), spec);
  sampled.what = "the command, while it was sampled,";
  sampled.seconds *= kSamplingSlowdown;
  version_.stopwatch().Time(sampled);
  recordings_.Read({recording, sampling, "", weight}, run, profile);
  RemoveTree(recording);
}

double Profiler::RunUnderCallgrind(const ProcessSpec& spec) {
  RemoveTree(counts_);
  MakeEmptyDirectory(counts_);
  // A forked child would count its parent's instructions again, were they not written out first.
  ProcessSpec counted = RunUnder(
      {"valgrind", "--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes",
       "--dump-before=_Fork", "--dump-before=fork", "--dump-before=vfork",
       "--dump-before=__spawnix", "--callgrind-out-file=" + ReplaceAll(counts_, "%", "%%") + "/%p"},
      spec);
  counted.what = "the command, under valgrind,";
  counted.seconds *= kValgrindSlowdown;
  version_.stopwatch().Time(counted);
  // The count does not depend on the profile, so that a profile too large to keep cannot spoil it.
  double total = 0;
  for (const std::string& name : ListDirectory(counts_)) {
    Input input = Input::Open(counts_ + "/" + name);
    LineReader lines(input);
    for (std::string_view line; lines.Next(line);) {
      if (Consume(line, "totals:")) total += ParseNumber(line).value_or(0);
    }
  }
  if (total <= 0) throw Failure("valgrind counted no instructions");
  return total;
}

Profile Profiler::LastCallgrindProfile() const {
  CallgrindReader reader;
  for (const std::string& name : ListDirectory(counts_)) {
    Input input = Input::Open(counts_ + "/" + name);
    reader.Add(input);
  }
  return reader.Finish();
}

std::string Profiler::Encode(Profile profile) {
  if (!root_) root_ = Repository(version_.BaseSpec().variables["VERSION_DIR"]).Top();
  MakePathsRelative(profile, *root_);
  return EncodePprof(profile);
}

}  // namespace perfstream
