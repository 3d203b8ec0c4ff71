#include "cli/command.h"
#include "formats/tools/hyperfine.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "hyperfine-to-subunit",
                   .summary = "Read hyperfine's results",
                   .example = "hyperfine --export-json times.json 'make -j4'\n"
                              "hyperfine-to-subunit times.json | perfstream-table"},
                  argc, argv);
  return command.RunAdapter({.suite = "hyperfine",
                             .expected = "the file of 'hyperfine --export-json FILE'",
                             .read = ReadHyperfine});
}
