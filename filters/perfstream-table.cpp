#include "cli/command.h"
#include "cli/table_writer.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-table",
                   .summary = "Show a stream as a table",
                   .example = "perfstream-table --columns device phone.subunit desktop.subunit"},
                  argc, argv);
  TableOptions options{.screen = Screen::OfStandardOutput()};
  command.Choice("format", "text|markdown|csv|json|junit|policy", options.format,
                 "the output's form (default text)");
  command.Option("columns", "KEY", options.columns, "put the values of this label side by side");
  command.AddStatusOptions();

  return command.Run([&] {
    TableWriter table(options, StandardOutput());
    ResultReader in = command.OpenInput();
    for (Result result; in.Next(result);) table.Add(result);
    return table.Finish().broken ? kExitError : command.StatusOf(in.outcome());
  });
}
