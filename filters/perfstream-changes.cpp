#include "cli/command.h"
#include "gate/read_series.h"
#include "render/changes_table.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-changes",
                   .summary = "Find the commits at which each series stepped",
                   .example = "perfstream-history --db perf.db | perfstream-changes"},
                  argc, argv);
  std::string format_name = "text";
  std::optional<std::string> policy;
  command.Option("format", "text|markdown|csv|json", format_name,
                 "the output's form (default text)");
  command.Option("policy", "FILE", policy, "follow this policy's match labels and renamed tests");

  return command.Run([&] {
    const Format format = ParseFormat(format_name);
    ResultReader in = command.OpenInput();
    const std::vector<Series> series = ReadSeries(in, policy ? Policy::Load(*policy) : Policy());
    StandardOutput().Write(RenderChanges(series, format, Screen::OfStandardOutput()));
    return in.outcome().broken ? kExitError : kExitFine;
  });
}
