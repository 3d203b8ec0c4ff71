#include "cli/command.h"
#include "formats/tools/bst.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "bst-to-subunit",
                   .summary = "Read the times in BuildStream's log",
                   .example = "bst --no-interactive build all.bst 2>&1 | bst-to-subunit | "
                              "perfstream-table"},
                  argc, argv);
  return command.RunAdapter(
      {.suite = "bst",
       .expected =
           "BuildStream's standard error, with lines such as '[00:00:03][][] SUCCESS Build'",
       .read = ReadBst});
}
