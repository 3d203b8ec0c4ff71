#include "harness/case_runner.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "model/parts.h"
#include "model/stream.h"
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

CaseRunner::CaseRunner(PreparedVersion& version, const Case& subject, Role role)
    : version_(version),
      case_(subject),
      test_(*subject.test),
      role_(role),
      run_prefix_(RandomId()) {}

void CaseRunner::Prepare() {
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

  for (const std::string& directory : cleaned_) MakeEmpty(directory);
  if (!test_.prepare.empty()) {
    version_.RunOnHost({.what = "'prepare'",
                        .invocation = test_.prepare,
                        .variables = variables,
                        .directory = variables["KEPT_DIR"],
                        .seconds = test_.timeout});
  }
  for (int i = 0; i < test_.warmups; ++i) Execute();
  prepared_ = true;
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
  setup.leftovers = stopwatch::Leftovers::kKeep;
  version_.stopwatch().Time(setup);
}

Timing CaseRunner::Execute() {
  SetUp();
  return version_.stopwatch().Time(spec_);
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

Result CaseRunner::NewResult() {
  if (const double now = std::floor(Now()); now != labelled_at_) {
    labels_ = version_.labels().With(label::kTime, FormatTime(now));
    labelled_at_ = now;
  }
  return {.test = case_.id,
          .labels = labels_,
          .run = fmt::format("{}-{}", run_prefix_, ++runs_),
          .suite = version_.suite().name,
          .role = role_};
}

void CaseRunner::ChooseGated(Result& result) const {
  if (!test_.gate) return;
  for (Metric& metric : result.metrics) metric.gated = AnyGlobMatches(*test_.gate, metric.name);
}

void CaseRunner::Adopt(Result result, const Result& own, std::vector<Result>& results) const {
  result.test = ReportedId(case_, result.test);
  result.labels = result.labels.With(own.labels.all());
  // The adapter's ids keep apart the repetitions that it found.
  result.run = fmt::format("{}-{}", own.run, result.run.empty() ? RandomId() : result.run);
  result.suite = own.suite;
  result.origin = own.test;
  result.role = role_;
  ChooseGated(result);
  results.push_back(std::move(result));
}

// Adds to `results`, whose first is the command's own.
void CaseRunner::ReadOutput(std::vector<Result>& results) {
  std::string stream = OutputFile();
  if (!FileExists(stream)) throw Failure("the command did not write " + stream);
  if (test_.adapter.words != std::vector<std::string>{"subunit"}) {
    const std::string input = std::exchange(stream, version_.scratch() + "/adapted");
    version_.RunOnHost({.what = "the adapter",
                        .invocation = test_.adapter,
                        .variables = spec_.variables,
                        .directory = spec_.directory,
                        .input = input,
                        .output = stream,
                        .seconds = test_.timeout,
                        .worst_status = 1});
  }
  const Result own = results.front();
  ResultReader reader({stream});
  for (Result result; reader.Next(result);) {
    if (result.IsError()) {
      throw Failure("the command's results are broken",
                    EndOfFile(spec_.errors) + FailureText(result));
    }
    if (result.IsTest())
      ForEachPart(result, [&](const Result& part) { Adopt(part, own, results); });
  }
  if (results.size() == 1)
    throw Failure("the command reported no results", EndOfFile(spec_.errors));
}

std::vector<Result> CaseRunner::Run() {
  try {
    if (!prepared_) Prepare();
    const Timing timing = Execute();
    std::vector<Result> results = {NewResult()};
    results[0].envelope = {.started = Stamp(Now() - timing.seconds), .ended = Stamp(Now())};
    if (!test_.adapter.empty()) ReadOutput(results);

    const bool timed = test_.adapter.empty() && !test_.instructions;
    std::vector<Metric>& metrics = results[0].metrics;
    metrics = {
        {.name = measured::kTime, .unit = "s", .samples = {timing.seconds}, .gated = timed},
        {.name = measured::kCpuTime, .unit = "s", .samples = {timing.cpu_seconds}, .gated = false},
        {.name = measured::kPeakMemory,
         .unit = "B",
         .samples = {timing.peak_bytes},
         .gated = false}};
    if (test_.instructions) {
      metrics.push_back(MakeMetric(measured::kInstructions, "instructions", {CountInstructions()}));
    }
    ChooseGated(results[0]);
    return results;
  } catch (const Failure& failure) {
    return {End(failure)};
  }
}

Result CaseRunner::End(const Failure& failure) {
  ended_ = true;
  Result result = NewResult();
  result.status = failure.skip() ? Status::kSkip : Status::kFail;
  result.reason = failure.what();
  if (!failure.output().empty()) AttachText(result, "output", failure.output());
  return result;
}

}  // namespace perfstream
