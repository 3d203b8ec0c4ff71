// The options that perfstream-run and perfstream-bisect share.
#pragma once

#include "harness/plan.h"

namespace perfstream {

// It is a template because only programs may include the command line's header.
template <typename CommandLine>
void AddMeasuringOptions(CommandLine& command, PlanOptions& options) {
  command.Option("command", "CMD", options.commands, "measure this, in place of a suite");
  command.Option("name", "NAME", options.names, "call a command this, in the order given");
  command.Option("build", "CMD", options.build, "build each version with this");
  command.Flag("rebuild", options.rebuild, "build again, although a build is cached");
  command.Option("setup", "CMD", options.setup, "run this before each run, untimed");
  command.Option("adapter", "CMD", options.adapter,
                 "read the command's output with this, or 'auto'");
  command.Option("set", "NAME=V1,V2", options.settings, "give a parameter these values");
  command.Option("warmups", "N", options.warmups, "untimed runs first (default 1)");
  command.Flag("instructions", options.instructions, "count instructions too, and gate on those");
  command.Flag("steady", options.steady, "judge CPU-bound commands by CPU time, on one CPU");
  command.Option("pin", "CPUS", options.pin, "run the commands on these CPUs only, such as 0,2-3");
}

}  // namespace perfstream
