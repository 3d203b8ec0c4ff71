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
  bool propose = false;
  command.Flag("propose", propose, "with --policy: propose limits, and keep its match and renames");

  return command.Run([&] {
    ResultReader in = command.OpenInput();
    const Policy existing = policy.value_or(Policy());
    const std::vector<Series> series = ReadSeries(in, existing, command.doubts());
    StandardOutput().Write(policy && !propose
                               ? RenderReplay(series, existing, Screen::OfStandardOutput())
                               : ProposePolicy(series, existing));
    return in.outcome().broken ? kExitError : kExitFine;
  });
}
