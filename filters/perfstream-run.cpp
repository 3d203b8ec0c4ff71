#include <algorithm>

#include "base/utf8.h"
#include "cli/command.h"
#include "harness/run.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command(
      {.name = "perfstream-run",
       .summary = "Run a suite or commands, on several versions and at several scales",
       .example = "perfstream-run suite.toml --only 'build*' --set files=1,10,100\n"
                  "perfstream-run --command 'gzip -k -f big' --command 'zstd -f big'\n"
                  "perfstream-run --revision main --revision HEAD --build make --command ./bench",
       .arguments = "[SUITE]"},
      argc, argv);
  Wishes wishes;
  RunOptions options;
  std::optional<Policy> policy;
  bool list = false;
  command.Option("command", "CMD", wishes.commands, "measure this, in place of a suite");
  command.Option("revision", "REV", wishes.revisions, "make this git revision a version");
  command.Option("build", "CMD", wishes.build, "build each version with this");
  command.Option("setup", "CMD", wishes.setup, "run this before each run, untimed");
  command.Option("adapter", "CMD", wishes.adapter, "read the command's output with this");
  command.Option("only", "GLOB", wishes.only, "run only these tests");
  command.Option("only-version", "GLOB", wishes.only_versions, "run only these versions");
  command.Option("set", "NAME=V1,V2", wishes.settings, "give a parameter these values");
  command.Option("shard", "I/N", wishes.shard, "run the Ith of N parts of the tests");
  command.Flag("list", list, "print the tests, and run nothing");
  command.Option("runs", "N", wishes.runs, "runs of each test on each version (default 10)");
  command.Option("warmups", "N", wishes.warmups, "untimed runs first (default 1)");
  command.Option("timeout", "SECONDS", wishes.timeout, "fail a longer run (default 600)");
  command.Flag("instructions", wishes.instructions, "count instructions too, and gate on those");
  command.Flag("until-decided", options.until_decided, "run each test until its verdict is clear");
  command.Option("budget", "SECONDS", options.budget, "start no more runs after this time");
  command.Option("policy", "FILE", policy, "the limits by which to decide");
  command.AddStatusOptions();

  const auto plan = [&] {
    if (command.arguments().size() > 1) throw Error("give one suite; quote a --command's words");
    if (!command.arguments().empty()) wishes.suite = command.arguments()[0];
    return MakePlan(wishes);
  };
  // A list is text, so this has to be known before a stream is begun.
  if (std::count(argv, argv + argc, std::string_view("--list")) > 0) {
    return command.Run([&] {
      const Plan listed = plan();
      for (const Case& one : listed.cases) StandardOutput().Write(Printable(one.id) + "\n");
      return kExitFine;
    });
  }
  return command.RunProducer(
      [&](ResultWriter& out) {
        if (policy && !options.until_decided) throw Error("--policy is for --until-decided");
        if (policy) options.policy = *policy;
        options.most_runs = wishes.runs;
        RunPlan(plan(), options, out);
        return command.StatusOf(out.outcome());
      },
      NewStreamFile);
}
