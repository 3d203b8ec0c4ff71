#include "scenario/profiling.h"

#include "base/text.h"
#include "process/git.h"
#include "process/program.h"
#include "profile/pprof.h"
#include "sampler/sampler.h"
#include "scenario/execute.h"

namespace perfstream {

std::string ProfileScenario(const ScenarioPlan& plan, const std::string& prefix) {
  const std::string recorder = RecorderProgram(prefix);
  if (const Captured probe = Capture({recorder, "--probe"}); probe.status != 0) {
    throw Error("the kernel refuses to sample ({}), and callgrind is too slow for a compositor",
                Trim(probe.errors));
  }
  // These processes mostly wait for each other, which says nothing of their speed.
  Sampling sampling = Sampling::ForCpuSeconds(plan.duration);
  sampling.waits = false;
  ScenarioProcesses processes(plan.timeout);
  std::vector<RecordedRun> recorded;
  TraceNotes notes;
  ExecuteScenario(plan, prefix, {}, processes, notes, [&](const std::string& name) {
    recorded.push_back(
        {fmt::format("{}/recording-{}", processes.directory(), recorded.size()), sampling, name});
    return sampling.Prefix(recorder, recorded.back().recording);
  });
  processes.StopAll();

  ProfileBuilder builder("ns", static_cast<double>(sampling.period));
  RecordingReader reader;
  for (RecordedRun& run : recorded) {
    run.from = notes.from.value_or(0);
    run.to = notes.to.value_or(INT64_MAX);
    reader.Read(run, 0, builder);
  }
  Profile profile = std::move(builder).Finish();
  const std::string version = Environment("VERSION_DIR");
  MakePathsRelative(profile, Repository(version.empty() ? "." : version).Top());
  return EncodePprof(profile);
}

}  // namespace perfstream
