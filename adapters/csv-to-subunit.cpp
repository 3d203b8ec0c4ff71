#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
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
  const auto read = [&](Input& input, ResultSink& sink) { ReadPlainCsv(input, decimal, sink); };
  return command.RunAdapter({"", "a header with the columns 'test' and 'value', then rows", read});
}
