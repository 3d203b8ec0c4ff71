#include "cli/command.h"
#include "harness/bisect.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-bisect",
                   .summary = "Find the commit between two that changed a test's speed",
                   .example = "perfstream-bisect --test 'parse(size=100)' v1.0 main suite.toml\n"
                              "perfstream-bisect --build make --command ./benchmark v1.0 main",
                   .arguments = "OLD NEW [SUITE]"},
                  argc, argv);
  BisectOptions options;
  Wishes& wishes = options.wishes;
  command.Option("test", "GLOB", options.test, "the test (default the one that moved most)");
  command.Option("metric", "NAME", options.metric, "its metric (default any that is gated)");
  command.Option("command", "CMD", wishes.commands, "measure this, in place of a suite");
  command.Option("build", "CMD", wishes.build, "build each commit with this");
  command.Option("setup", "CMD", wishes.setup, "run this before each run, untimed");
  command.Option("adapter", "CMD", wishes.adapter, "read the command's output with this");
  command.Option("set", "NAME=V1,V2", wishes.settings, "give a parameter these values");
  command.Option("runs", "N", wishes.runs, "the most runs of a commit in one step (default 30)");
  command.Option("warmups", "N", wishes.warmups, "untimed runs first (default 1)");
  command.Option("timeout", "SECONDS", wishes.timeout, "skip a commit whose run takes longer");
  command.Flag("instructions", wishes.instructions, "count instructions, and search by those");
  command.Option("policy", "FILE", options.policy, "take limits and statistics from this policy");

  return command.Run([&] {
    const std::vector<std::string>& arguments = command.arguments();
    if (arguments.size() != 2 && arguments.size() != 3) {
      throw Error("give two revisions, and a suite or --command; see --help");
    }
    wishes.revisions = {arguments[0], arguments[1]};
    if (arguments.size() == 3) wishes.suite = arguments[2];
    const Bisection bisection = Bisect(options);
    StandardOutput().Write(bisection.report);
    return bisection.found ? kExitFine : kExitFailed;
  });
}
