#include "cli/command.h"
#include "history/series.h"
#include "render/changes_table.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-changes",
                   .summary = "Find the commits at which each series stepped",
                   .example = "perfstream-history --db perf.db | perfstream-changes"},
                  argc, argv);
  Format format = Format::kText;
  bool suspects = false;
  Policy policy;
  command.Choice("format", "text|markdown|csv|json", format, "the output's form (default text)");
  command.Flag("include-suspects", suspects, "list unconfirmed recent steps in CSV and JSON too");
  command.Option("policy", "FILE", policy,
                 "follow this policy's machines, repositories, statistics and renames");

  return command.Run([&] {
    ResultReader in = command.OpenInput();
    const std::vector<Series> series = ReadSeries(in, policy, command.doubts());
    StandardOutput().Write(RenderChanges(series, format, suspects, Screen::OfStandardOutput()));
    return in.outcome().broken ? kExitError : kExitFine;
  });
}
