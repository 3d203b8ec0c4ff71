#include "base/files.h"
#include "cli/command.h"
#include "process/interrupt.h"
#include "process/program.h"
#include "scenario/run.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-scenario",
                   .summary = "Run servers, clients and input, and measure them by a trace",
                   .example = "perfstream-scenario input-latency.toml | perfstream-table",
                   .arguments = "SCENARIO"},
                  argc, argv);
  ScenarioOptions options;
  command.Option("keep", "DIR", options.keep, "keep the trace and the logs in this new directory");
  command.Flag("profile", options.profile, "run once more, to profile the servers and clients");

  return command.RunProducer([&](ResultWriter& out) {
    if (command.arguments().size() != 1) throw Error("expected one SCENARIO, a TOML file");
    options.prefix = AbsolutePath(ProgramDirectory() + "/..");
    const ScenarioPlan plan = ScenarioPlan::Load(command.arguments()[0], options.prefix);
    out.SetScope({.suite = plan.rules.name});
    out.Flush();
    CatchInterrupts();
    for (const Result& result : RunScenario(plan, options, command.doubts())) {
      if (result.MeasurementFailed()) PrintMessage(result.test + ": " + FailureText(result));
      out.Write(result);
    }
    return out.outcome().failed || out.outcome().broken ? kExitFailed : kExitFine;
  });
}
