#include "scenario/run.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/stream.h"
#include "process/program.h"
#include "scenario/execute.h"
#include "scenario/profiling.h"
#include "scenario/tracer.h"
#include "trace/measure.h"

namespace perfstream {
namespace {

namespace fs = std::filesystem;

constexpr size_t kAttachedLogBytes = 16384;

void CopyTree(const std::string& from, const std::string& to) {
  std::error_code failure;
  fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::skip_symlinks, failure);
  if (failure) throw Error("cannot keep {}: {}", to, failure.message());
}

class ScenarioRun {
 public:
  ScenarioRun(const ScenarioPlan& plan, const ScenarioOptions& options, Doubts& doubts)
      : plan_(plan),
        doubts_(doubts),
        options_(options),
        processes_(plan.timeout),
        tracer_(processes_) {
    notes_.scenario = plan.Hash();
    own_.test = own_.suite = plan.rules.name;
    own_.run = RandomId();
    own_.labels = Labels({{std::string(label::kTime), FormatTime(Now())},
                          {std::string(kScenarioLabel), notes_.scenario}});
  }

  std::vector<Result> Results() {
    Attempt([&] {
      if (Traced()) tracer_.Start(plan_);
      ExecuteScenario(plan_, options_.prefix, tracer_.environment(), processes_, notes_);
    });
    if (!Failed() || !options_.keep.empty()) Attempt([&] { tracer_.Finish(); });
    processes_.StopAll();
    ThrowIfInterrupted();
    if (!options_.keep.empty()) Keep();

    if (!Failed() && Traced()) ReadTrace();
    for (const ClientPlan& client : plan_.clients) {
      if (!Failed() && !client.adapter.empty()) Attempt([&] { Adapt(client); });
    }
    if (Failed() || !own_.metrics.empty() || results_.empty()) results_.push_back(own_);
    return std::move(results_);
  }

 private:
  bool Traced() const { return !plan_.rules.metrics.empty() || options_.read_trace; }
  bool Failed() const { return own_.MeasurementFailed(); }

  void AttachLog(const std::string& process) {
    const std::string log = EndOfFile(processes_.LogPath(process), kAttachedLogBytes);
    if (!log.empty()) AttachText(own_, process + ".log", log);
  }

  // The first failure is the cause of the rest.
  void Attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const ProcessFailure& failure) {
      if (Failed()) return;
      own_.status = Status::kFail;
      own_.reason = failure.what();
      AttachLog(failure.process);
    }
  }

  void Keep() {
    CopyTree(processes_.logs(), options_.keep + "/logs");
    if (!IsDirectory(tracer_.trace_directory())) return;
    CopyTree(tracer_.trace_directory(), options_.keep);
    notes_.Save(options_.keep);
  }

  void ReadTrace() {
    const std::string trace = tracer_.trace_directory();
    if (!IsDirectory(trace + "/ust")) {
      own_.status = Status::kFail;
      own_.reason = "nothing was traced: no process has LTTng tracepoints";
      for (const auto& [process, pids] : notes_.processes) AttachLog(process);
      return;
    }
    TraceMeasurement measured = MeasureTrace(trace, plan_.rules, notes_, doubts_);
    own_ = std::move(measured.result);
    if (plan_.rules.metrics.empty()) own_.metrics.clear();  // mere counts
    const std::vector<std::string>& silent = measured.silent_processes;
    for (const std::string& process : std::set(silent.begin(), silent.end())) AttachLog(process);
    if (options_.read_trace) options_.read_trace(trace, notes_);
  }

  void Adapt(const ClientPlan& client) {
    const Captured adapted = Capture(client.adapter, ReadFile(processes_.OutputPath(client.name)));
    if (adapted.status > 1 || adapted.output.empty()) {
      throw ProcessFailure(client.name,
                           fmt::format("printed what {} could not read (status {}): {}",
                                       client.adapter[0], adapted.status, Trim(adapted.errors)));
    }
    WriteStandardError(PrintableLines(adapted.errors));
    std::vector<Label> labels = {{std::string(kScenarioLabel), notes_.scenario}};
    // Two clients may report the same tests, which must not pass for two runs of one.
    const auto has_adapter = [](const ClientPlan& each) { return !each.adapter.empty(); };
    if (std::ranges::count_if(plan_.clients, has_adapter) > 1)
      labels.push_back({"scenario_client", client.name});
    ResultReader reader(Input::FromBytes(adapted.output, client.adapter[0]));
    for (Result result; reader.Next(result);) {
      if (result.IsTest()) result.labels = result.labels.With(labels);
      results_.push_back(result);
    }
  }

  const ScenarioPlan& plan_;
  Doubts& doubts_;
  const ScenarioOptions& options_;
  ScenarioProcesses processes_;
  Tracer tracer_;
  TraceNotes notes_;
  Result own_;
  std::vector<Result> results_;
};

}  // namespace

std::vector<Result> RunScenario(const ScenarioPlan& plan, const ScenarioOptions& options,
                                Doubts& doubts) {
  // Before the run, so that none is wasted and two traces are never mixed.
  if (!options.keep.empty()) MakeEmptyDirectory(options.keep);
  std::vector<Result> results = ScenarioRun(plan, options, doubts).Results();
  if (!options.profile || std::ranges::any_of(results, &Result::MeasurementFailed)) return results;
  try {
    const std::string profile = ProfileScenario(plan, options.prefix);
    for (Result& result : results) {
      if (result.IsTest()) result.profiles.push_back(profile);
    }
  } catch (const Error& error) {
    doubts.Note(fmt::format("{} has no profile: {}", Quote(plan.rules.name), error.what()));
  }
  return results;
}

}  // namespace perfstream
