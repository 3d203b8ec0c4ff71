#include "harness/case_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "formats/detect/recognize.h"
#include "model/stream.h"
#include "model/units.h"
#include "process/program.h"
#include "profile/profile_file.h"

namespace perfstream {
namespace {

constexpr double kSecondsToSample = 0.35;
constexpr double kMostRepeats = 5;

void MakeEmpty(const std::string& directory) {
  if (IsEmptyDirectory(directory)) return;
  if (!RemoveTree(directory)) throw Failure("cannot remove what the last run left in " + directory);
  MakeDirectories(directory);
}

subunit::Timestamp Stamp(double time) {
  return {static_cast<uint32_t>(time), static_cast<uint32_t>(std::fmod(time, 1) * 1e9)};
}

}  // namespace

CaseRunner::CaseRunner(PreparedVersion& version, const Case& subject, Role role,
                       MarkerAdditions& marker)
    : version_(version),
      case_(subject),
      test_(*subject.test),
      role_(role),
      reported_(subject, marker),
      run_prefix_(RandomId()),
      doubts_(marker.doubts) {}

void CaseRunner::Prepare(bool watch) {
  if (std::exchange(prepared_, true)) return;
  spec_ = version_.BaseSpec();
  Variables& variables = spec_.variables;
  for (const auto& [name, value] : case_.parameters) variables[name] = value;
  variables["RUN_DIR"] = cleaned_.emplace_back(version_.scratch() + "/run");
  variables["KEPT_DIR"] = version_.NewDirectory();
  if (test_.cache == Cache::kWarm) variables["XDG_CACHE_HOME"] = version_.NewDirectory();
  if (test_.cache == Cache::kCold) {
    variables["XDG_CACHE_HOME"] = cleaned_.emplace_back(version_.scratch() + "/cache");
  }
  for (const auto* env : {&version_.suite().env, &version_.config().env, &test_.env}) {
    AddEnv(*env, variables);
  }

  spec_.what = "the command";
  spec_.invocation = version_.config().command.empty() ? test_.command : version_.config().command;
  spec_.directory = Expand(test_.start_in, variables);
  if (!spec_.directory.starts_with('/')) {
    spec_.directory = variables["VERSION_DIR"] + "/" + spec_.directory;
  }
  variables["PWD"] = spec_.directory;
  spec_.errors = version_.scratch() + "/errors";
  spec_.output = test_.adapter.empty() ? spec_.errors : version_.scratch() + "/output";
  spec_.seconds = test_.timeout;
  spec_.cpus = test_.cpus;

  for (const std::string& directory : cleaned_) MakeEmpty(directory);
  if (!test_.prepare.empty()) {
    version_.RunOnHost({.what = "'prepare'",
                        .invocation = test_.prepare,
                        .variables = variables,
                        .directory = variables["KEPT_DIR"],
                        .seconds = test_.timeout});
  }
  ProcessSpec warmup = spec_;
  warmup.watch_activity = watch;
  for (int i = 0; i < std::max(test_.warmups, watch ? CpuBoundCheck::kLeastRuns : 0); ++i) {
    SetUp();
    const Timing timing = version_.stopwatch().Time(warmup);
    if (watch) cpu_bound_.Add(timing);
  }
}

std::string CaseRunner::OutputFile() const {
  if (test_.output == "stdout") return spec_.output;
  if (test_.output == "stderr") return spec_.errors;
  return InStartDirectory(test_.output);
}

std::string CaseRunner::InStartDirectory(const std::string& file) const {
  const std::string path = Expand(file, spec_.variables);
  return path.starts_with('/') ? path : spec_.directory + "/" + path;
}

void CaseRunner::SetUp() {
  for (const std::string& directory : cleaned_) MakeEmpty(directory);
  // An earlier run's file must not stand in for one that this run fails to write.
  if (!test_.adapter.empty()) unlink(OutputFile().c_str());
  if (test_.setup.empty()) return;
  ProcessSpec setup = spec_;
  setup.what = "'setup'";
  setup.invocation = test_.setup;
  setup.output = setup.errors;
  setup.cpus.clear();
  setup.leftovers = stopwatch::Leftovers::kKeep;
  version_.stopwatch().Time(setup);
}

// A run of its own, since valgrind spoils every other measure.
double CaseRunner::CountInstructions() {
  SetUp();
  const double count = version_.profiler().RunUnderCallgrind(spec_);
  if (!std::exchange(profile_complete_, true)) {
    ForProfile([&] { KeepProfile(version_.profiler().LastCallgrindProfile()); });
  }
  return count;
}

// A profile that fails must not fail its test.
void CaseRunner::ForProfile(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    profile_.reset();
    profile_complete_ = true;
    doubts_.Note(fmt::format("{} has no profile: {}", Quote(case_.id), error.what()));
  }
}

void CaseRunner::KeepProfile(const Profile& profile) {
  if (!profile_) profile_.emplace(profile.unit);
  if (profile_->unit() != profile.unit) throw Error("its runs' profiles differ in their unit");
  profile_->AddRuns(profile);
}

void CaseRunner::AddToProfile() {
  if (prepared_ && !ended_ && !profile_complete_) ForProfile([&] { ProfileOnce(); });
}

void CaseRunner::ProfileOnce() {
  Profiler& profiler = version_.profiler();
  ProcessSpec spec = spec_;
  if (!test_.profile_command.empty()) spec.invocation = test_.profile_command;
  // Asked first, since running the recorder ends what `setup` has started.
  const std::string refusal = test_.profile_file.empty() ? profiler.Refusal() : "";
  SetUp();
  if (!test_.profile_file.empty()) {
    const std::string file = InStartDirectory(test_.profile_file);
    unlink(file.c_str());
    version_.stopwatch().Time(spec);
    KeepProfile(ReadProfile(Input::Open(file)));
  } else if (refusal.empty()) {
    Sample(spec);
  } else {
    doubts_.Note(fmt::format(
        "the kernel refuses to sample ({}), so profiles are taken with callgrind, which counts "
        "instructions and does not see waiting",
        refusal));
    profiler.RunUnderCallgrind(spec);
    KeepProfile(profiler.LastCallgrindProfile());
    profile_complete_ = true;
  }
}

// A short command gives too few samples, so it is repeated, and the mean counts as one run.
void CaseRunner::Sample(const ProcessSpec& spec) {
  const Sampling sampling = Sampling::ForCpuSeconds(last_timing_.cpu_seconds);
  const double repeats =
      std::clamp(std::floor(kSecondsToSample / last_timing_.seconds), 1.0, kMostRepeats);
  if (!profile_) profile_.emplace("ns", static_cast<double>(sampling.period) / repeats);
  const size_t run = profile_->runs();
  for (int i = 0; i < repeats; ++i) {
    if (i > 0) SetUp();
    version_.profiler().Sample(spec, sampling, 1 / repeats, run, *profile_);
  }
}

void CaseRunner::AttachProfile(Result& result) {
  if (!profile_) return;
  ForProfile([&] {
    result.profiles.push_back(version_.profiler().Encode(std::move(*profile_).Finish()));
  });
  profile_.reset();
}

Result CaseRunner::NewResult(const std::string& round) {
  if (const double now = std::floor(Now()); now != labelled_at_) {
    labels_ = version_.labels().With(label::kTime, FormatTime(now));
    if (!test_.cpus.empty())
      labels_ = labels_.With("pinned_cpus", fmt::format("{}", fmt::join(test_.cpus, ",")));
    labelled_at_ = now;
  }
  return {.test = case_.id,
          .labels = labels_,
          .run = fmt::format("{}-{}", run_prefix_, ++runs_),
          .suite = version_.suite().name,
          .role = role_,
          .round = round};
}

Result CaseRunner::TimedResult(const Timing& timing, const std::string& round) {
  last_timing_ = timing;
  Result result = NewResult(round);
  result.envelope = {.started = Stamp(Now() - timing.seconds), .ended = Stamp(Now())};
  result.metrics = {{.name = measured::kTime, .unit = "s", .samples = {timing.seconds}},
                    {.name = measured::kCpuTime, .unit = "s", .samples = {timing.cpu_seconds}},
                    {.name = measured::kPeakMemory, .unit = "B", .samples = {timing.peak_bytes}}};
  for (Metric& metric : result.metrics) metric.gated = test_.Gates(metric.name);
  return result;
}

// Returns the file that holds the run's output as a stream.
std::string CaseRunner::Adapt() {
  std::string output = OutputFile();
  if (!FileExists(output)) throw Failure("the command did not write " + output);
  if (test_.adapter.words == std::vector<std::string>{"subunit"}) return output;
  std::string stream = version_.scratch() + "/adapted";
  version_.RunOnHost({.what = "the adapter",
                      .invocation = test_.adapter,
                      .variables = spec_.variables,
                      .directory = spec_.directory,
                      .input = output,
                      .output = stream,
                      .seconds = test_.timeout,
                      .worst_status = 1});
  return stream;
}

std::optional<std::string> CaseRunner::FindAdapter() {
  SetUp();
  version_.stopwatch().Time(spec_);
  Input output = Input::Open(OutputFile());
  const std::string_view start = output.Peek(kRecognizeBytes);
  if (start.starts_with(subunit::kSignature)) return "subunit";
  std::optional<std::string> adapter = AdapterFor(start);
  if (!adapter) return adapter;
  // Any program may print JSON or CSV, so the adapter has to find a measurement in it.
  const std::vector<std::string_view> words = Words(*adapter);
  std::vector<std::string> arguments(words.begin(), words.end());
  arguments.push_back(OutputFile());
  ResultReader reader(Input::FromBytes(Capture(arguments).output, *adapter));
  for (Result result; reader.Next(result);) {
    if (!result.metrics.empty()) return adapter;
  }
  return std::nullopt;
}

Result CaseRunner::SizeResult(const std::string& round) {
  const std::string file = InStartDirectory(test_.sized_file);
  struct stat status = {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    throw Failure("there is no file " + file);
  Result result = NewResult(round);
  result.metrics = {MakeMetric(measured::kSize, "B", {static_cast<double>(status.st_size)})};
  return result;
}

// The version's own build may have come from the cache, and one figure would say nothing of the
// noise.
Result CaseRunner::BuildResult(const std::string& round) {
  ProcessSpec build = version_.FreshBuild(spec_.variables["RUN_DIR"]);
  build.output = build.errors = spec_.errors;
  build.path_after = spec_.path_after;
  build.seconds = test_.timeout;
  return TimedResult(version_.stopwatch().Time(build), round);
}

std::vector<Result> CaseRunner::Run(const std::string& round) {
  if (!test_.sized_file.empty()) return {SizeResult(round)};
  SetUp();
  if (test_.times_build) return {BuildResult(round)};
  std::vector<Result> results = {TimedResult(version_.stopwatch().Time(spec_), round)};
  if (!test_.adapter.empty()) {
    std::ranges::move(reported_.Read(Adapt(), results[0], spec_.errors),
                      std::back_inserter(results));
  }
  if (test_.instructions) {
    results[0].metrics.push_back(
        MakeMetric(measured::kInstructions, "instructions", {CountInstructions()}));
    results[0].metrics.back().gated = test_.Gates(measured::kInstructions);
  }
  return results;
}

void CaseRunner::StartPinned(int cpu) {
  SetUp();
  ProcessSpec pinned = spec_;
  pinned.cpus = {cpu};
  pinned.watch_activity = true;
  version_.stopwatch().Start(pinned);
}

Result CaseRunner::FinishPinned(const std::string& round) {
  const Timing timing = version_.stopwatch().Finish(spec_);
  cpu_bound_.Add(timing);
  Result result = TimedResult(timing, round);
  // Its wall time includes the other versions' work, and must not enter anybody's history.
  std::erase_if(result.metrics,
                [](const Metric& metric) { return metric.name == measured::kTime; });
  result.metrics.front().gated = true;
  return result;
}

Result CaseRunner::End(const Failure& failure, const std::string& round) {
  ended_ = true;
  Result result = NewResult(round);
  result.status = failure.skip() ? Status::kSkip : Status::kFail;
  result.reason = failure.what();
  if (!failure.output().empty()) AttachText(result, "output", failure.output());
  return result;
}

}  // namespace perfstream
