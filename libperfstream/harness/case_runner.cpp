#include "harness/case_runner.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr double kValgrindSlowdown = 50;

void MakeEmpty(const std::string& directory) {
  if (IsEmptyDirectory(directory)) return;
  if (!RemoveTree(directory)) throw Failure("cannot remove what the last run left in " + directory);
  MakeDirectories(directory);
}

double TotalOfProfiles(const std::string& directory) {
  double total = 0;
  for (const std::string& name : ListDirectory(directory)) {
    Input input = Input::Open(directory + "/" + name);
    LineReader lines(input);
    for (std::string_view line; lines.Next(line);) {
      if (Consume(line, "totals:")) total += ParseNumber(line).value_or(0);
    }
  }
  if (total <= 0) throw Failure("valgrind counted no instructions");
  return total;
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
      run_prefix_(RandomId()) {}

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
  const std::string file = Expand(test_.output, spec_.variables);
  return file.starts_with('/') ? file : spec_.directory + "/" + file;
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
  const std::string profiles = version_.scratch() + "/profiles";
  MakeEmpty(profiles);
  SetUp();
  ProcessSpec spec = spec_;
  spec.what = "the command, under valgrind,";
  spec.seconds *= kValgrindSlowdown;
  // A forked child would count its parent's instructions again, were they not written out first.
  spec.invocation = {{"valgrind", "--tool=callgrind", "--quiet", "--vgdb=no",
                      "--trace-children=yes", "--dump-before=_Fork", "--dump-before=fork",
                      "--dump-before=vfork", "--dump-before=__spawnix",
                      "--callgrind-out-file=" + ReplaceAll(profiles, "%", "%%") + "/%p"}};
  const Invocation& command = spec_.invocation;
  for (const std::string& word : command.words.empty() ? command.Arguments({}) : command.words) {
    spec.invocation.words.push_back(word);
  }
  version_.stopwatch().Time(spec);
  return TotalOfProfiles(profiles);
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

std::vector<Result> CaseRunner::Run(const std::string& round) {
  SetUp();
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
