#include "cli/command.h"
#include "formats/tools/hyperfine.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "hyperfine-to-subunit",
                   .summary = "Read hyperfine's results",
                   .example = "hyperfine --export-json times.json 'make -j4'\n"
                              "hyperfine-to-subunit times.json | perfstream-table"},
                  argc, argv);
  bool ignore_failure = false;
  command.Flag("ignore-failure", ignore_failure,
               "accept an exit status that is the same in every run");
  const auto read = [&](Input& input, ResultSink& sink) {
    ReadHyperfine(ignore_failure, input, sink);
  };
  return command.RunAdapter({.suite = "hyperfine",
                             .expected = "the file of 'hyperfine --export-json FILE'",
                             .read = read});
}
