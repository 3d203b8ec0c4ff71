#include "cli/command.h"
#include "cli/progress_line.h"
#include "harness/bisect.h"
#include "harness/measuring_options.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-bisect",
                   .summary = "Find the commit between two that changed a test's speed",
                   .example = "perfstream-bisect --test 'parse(size=100)' v1.0 main suite.toml\n"
                              "perfstream-bisect --build make --command ./benchmark v1.0 main",
                   .arguments = "OLD NEW [SUITE]"},
                  argc, argv);
  BisectOptions options;
  PlanOptions& plan = options.plan;
  command.Option("test", "GLOB", options.test, "the test (default the one that moved most)");
  command.Option("metric", "NAME", options.metric, "its metric (default any that is gated)");
  AddMeasuringOptions(command, plan);
  command.Option("runs", "N", plan.runs, "the most runs of a commit in one step (default 30)");
  command.Option("timeout", "SECONDS", plan.timeout, "skip a commit whose run takes longer");
  command.Option("policy", "FILE", options.policy, "take limits and statistics from this policy");
  command.Flag("no-explain", options.no_explanation, "do not profile the commit that is found");

  return command.Run([&] {
    const std::vector<std::string>& arguments = command.arguments();
    if (arguments.size() != 2 && arguments.size() != 3) {
      throw Error("give two revisions, and a suite or --command; see --help");
    }
    plan.revisions = {arguments[0], arguments[1]};
    if (arguments.size() == 3) plan.suite = arguments[2];
    ProgressLine progress;
    const Bisection bisection = Bisect(options, progress, command.doubts());
    StandardOutput().Write(bisection.report);
    return bisection.found ? kExitFine : kExitFailed;
  });
}
