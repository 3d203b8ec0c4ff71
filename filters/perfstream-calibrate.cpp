#include "cli/command.h"
#include "history/series.h"
#include "render/calibration.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command(
      {.name = "perfstream-calibrate",
       .summary = "Propose a policy from a history's noise, or replay one over it",
       .example = "perfstream-history --db perf.db | perfstream-calibrate > policy.toml"},
      argc, argv);
  std::optional<Policy> policy;
  command.Option("policy", "FILE", policy, "list the merges that this policy would have blocked");

  return command.Run([&] {
    ResultReader in = command.OpenInput();
    const std::vector<Series> series = ReadSeries(in, policy.value_or(Policy()), command.doubts());
    StandardOutput().Write(policy ? RenderReplay(series, *policy, Screen::OfStandardOutput())
                                  : ProposePolicy(series));
    return in.outcome().broken ? kExitError : kExitFine;
  });
}
