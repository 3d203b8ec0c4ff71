#include "cli/adapter_with_defaults.h"
#include "formats/tools/gobench.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command(
      {.name = "gobench-to-subunit",
       .summary = "Read Go's benchmark results",
       .example = "go test -bench . -count 5 ./... | gobench-to-subunit | perfstream-table"},
      argc, argv);
  return RunAdapterWithDefaults(
      command, {.suite = "gobench", .expected = "the output of 'go test -bench .'"}, ReadGobench);
}
