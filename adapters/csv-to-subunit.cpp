#include "cli/adapter_with_defaults.h"
#include "formats/plain/plain_csv.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "csv-to-subunit",
                   .summary = "Read results from CSV, one to a row",
                   .example = "printf 'test,value,unit\\nblur,12.1,ms\\n' | csv-to-subunit"},
                  argc, argv);
  std::optional<DecimalMark> decimal;
  command.Choice("decimal", "point|comma", decimal,
                 "the decimal mark, where the file leaves doubt");
  return RunAdapterWithDefaults(
      command, {.suite = "", .expected = "a header with the columns 'test' and 'value', then rows"},
      [&](Input& input, ResultSink& sink, MetricDefaults& defaults) {
        ReadPlainCsv(input, decimal, sink, defaults);
      });
}
