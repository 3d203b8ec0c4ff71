#include "cli/adapter_with_defaults.h"
#include "formats/tools/pytest_benchmark.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "pytest-benchmark-to-subunit",
                   .summary = "Read pytest-benchmark's results",
                   .example = "pytest --benchmark-json times.json --junitxml tests.xml\n"
                              "pytest-benchmark-to-subunit --junit tests.xml times.json"},
                  argc, argv);
  std::string junit;
  command.Option("junit", "FILE", junit, "take failures and skips from the same run's JUnit XML");
  return RunAdapterWithDefaults(
      command,
      {.suite = "pytest-benchmark", .expected = "the file of 'pytest --benchmark-json FILE'"},
      [&](Input& input, ResultSink& sink, MetricDefaults& defaults) {
        ReadPytestBenchmark(junit, input, sink, defaults);
      });
}
