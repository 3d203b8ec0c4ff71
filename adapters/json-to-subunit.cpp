#include "cli/adapter_with_defaults.h"
#include "formats/detect/any_json.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "json-to-subunit",
                   .summary = "Read the well-known JSON, Bencher's or github-action-benchmark's",
                   .example = "json-to-subunit results.json | perfstream-table"},
                  argc, argv);
  return RunAdapterWithDefaults(
      command,
      {.suite = "",
       .expected = "objects such as {\"test\": ..., \"metrics\": [...]}, Bencher Metric Format, or "
                   "github-action-benchmark's JSON or data.js"},
      ReadAnyJson);
}
