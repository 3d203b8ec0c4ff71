#include "harness/trial.h"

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

Trial::Trial(Site& site, const Case& subject, Role role)
    : site_(site), case_(subject), test_(*subject.test), role_(role), run_prefix_(RandomId()) {}

void Trial::Prepare() {
  job_ = site_.BlankJob();
  Variables& variables = job_.variables;
  for (const auto& [name, value] : case_.parameters) variables[name] = value;
  variables["RUN_DIR"] = cleaned_.emplace_back(site_.scratch() + "/run");
  variables["KEPT_DIR"] = site_.NewDirectory();
  if (test_.cache == Cache::kWarm) variables["XDG_CACHE_HOME"] = site_.NewDirectory();
  if (test_.cache == Cache::kCold) {
    variables["XDG_CACHE_HOME"] = cleaned_.emplace_back(site_.scratch() + "/cache");
  }
  for (const auto* env : {&site_.suite().env, &site_.version().env, &test_.env}) {
    AddEnv(*env, variables);
  }

  job_.what = "the command";
  job_.invocation = site_.version().command.empty() ? test_.command : site_.version().command;
  job_.directory = Expand(test_.start_in, variables);
  if (!job_.directory.starts_with('/')) {
    job_.directory = variables["VERSION_DIR"] + "/" + job_.directory;
  }
  variables["PWD"] = job_.directory;
  job_.errors = site_.scratch() + "/errors";
  job_.output = test_.adapter.empty() ? job_.errors : site_.scratch() + "/output";
  job_.seconds = test_.timeout;

  for (const std::string& directory : cleaned_) MakeEmpty(directory);
  if (!test_.prepare.empty()) {
    RunHere(test_.prepare, {.what = "'prepare'", .directory = variables["KEPT_DIR"]});
  }
  for (int i = 0; i < test_.warmups; ++i) Execute();
  prepared_ = true;
}

// On the host, where perfstream's own programs are, even if the version is an image.
void Trial::RunHere(const Invocation& invocation, Chore chore) const {
  chore.variables = job_.variables;
  chore.variables.try_emplace("PATH", Environment("PATH"));
  chore.variables["PATH"].insert(0, job_.path_before);
  chore.log = site_.scratch() + "/chore.log";
  chore.seconds = test_.timeout;
  RunChore(invocation, chore);
}

std::string Trial::OutputFile() const {
  if (test_.output == "stdout") return job_.output;
  if (test_.output == "stderr") return job_.errors;
  const std::string file = Expand(test_.output, job_.variables);
  return file.starts_with('/') ? file : job_.directory + "/" + file;
}

void Trial::SetUp() {
  for (const std::string& directory : cleaned_) MakeEmpty(directory);
  // An earlier run's file must not stand in for one that this run fails to write.
  if (!test_.adapter.empty()) unlink(OutputFile().c_str());
  if (test_.setup.empty()) return;
  Job setup = job_;
  setup.what = "'setup'";
  setup.invocation = test_.setup;
  setup.output = setup.errors;
  setup.spare_leftovers = true;
  site_.Time(setup);
}

Timing Trial::Execute() {
  SetUp();
  return site_.Time(job_);
}

// A run of its own, since valgrind spoils every other measure.
double Trial::CountInstructions() {
  const std::string profiles = site_.scratch() + "/profiles";
  MakeEmpty(profiles);
  SetUp();
  Job job = job_;
  job.what = "the command, under valgrind,";
  job.seconds *= kValgrindSlowdown;
  // A forked child would count its parent's instructions again, were they not written out first.
  job.invocation = {{"valgrind", "--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes",
                     "--dump-before=_Fork", "--dump-before=fork", "--dump-before=vfork",
                     "--dump-before=__spawnix",
                     "--callgrind-out-file=" + ReplaceAll(profiles, "%", "%%") + "/%p"}};
  const Invocation& command = job_.invocation;
  for (const std::string& word : command.words.empty() ? command.Arguments({}) : command.words) {
    job.invocation.words.push_back(word);
  }
  site_.Time(job);
  return TotalOfProfiles(profiles);
}

Result Trial::NewResult() {
  if (const double now = std::floor(Now()); now != labelled_at_) {
    labels_ = site_.labels().With(label::kTime, FormatTime(now));
    labelled_at_ = now;
  }
  return {.test = case_.id,
          .labels = labels_,
          .run = fmt::format("{}-{}", run_prefix_, ++runs_),
          .suite = site_.suite().name,
          .role = role_};
}

void Trial::ChooseGated(Result& result) const {
  if (!test_.gate) return;
  for (Metric& metric : result.metrics) metric.gated = AnyGlobMatches(*test_.gate, metric.name);
}

void Trial::Adopt(Result result, const Result& own, std::vector<Result>& results) const {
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
void Trial::ReadOutput(std::vector<Result>& results) {
  std::string stream = OutputFile();
  if (!FileExists(stream)) throw Failure("the command did not write " + stream);
  if (test_.adapter.words != std::vector<std::string>{"subunit"}) {
    const std::string input = std::exchange(stream, site_.scratch() + "/adapted");
    RunHere(test_.adapter, {.what = "the adapter",
                            .directory = job_.directory,
                            .input = input,
                            .output = stream,
                            .worst_status = 1});
  }
  const Result own = results.front();
  ResultReader reader({stream});
  for (Result result; reader.Next(result);) {
    if (result.IsError()) {
      throw Failure("the command's results are broken",
                    EndOfFile(job_.errors) + FailureText(result));
    }
    if (result.IsTest())
      ForEachPart(result, [&](const Result& part) { Adopt(part, own, results); });
  }
  if (results.size() == 1) throw Failure("the command reported no results", EndOfFile(job_.errors));
}

std::vector<Result> Trial::Run() {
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

Result Trial::End(const Failure& failure) {
  ended_ = true;
  Result result = NewResult();
  result.status = failure.skip() ? Status::kSkip : Status::kFail;
  result.reason = failure.what();
  if (!failure.output().empty()) AttachText(result, "output", failure.output());
  return result;
}

}  // namespace perfstream
