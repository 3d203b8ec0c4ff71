#include "base/error.h"
#include "cli/command.h"
#include "generator/project.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-generate",
                   .summary = "Write a project of a given scale",
                   .example = "perfstream-generate --elements 10 --files 100 buildstream2 project",
                   .arguments = "TEMPLATE DIRECTORY"},
                  argc, argv);
  ProjectSize scale;
  std::string size = "1KiB";
  command.Option("elements", "N", scale.elements, "how many elements (default 1)");
  command.Option("files", "N", scale.files, "how many files each element has (default 1)");
  command.Option("size", "SIZE", size, "of each file (default 1KiB)");
  command.Choice("shape", "wide|chain|random", scale.shape, "of the dependencies (default wide)");
  command.Option("seed", "N", scale.seed, "for the contents and the random shape (default 0)");

  return command.Run([&] {
    const std::vector<std::string>& arguments = command.arguments();
    if (arguments.size() != 2) throw Error("give a TEMPLATE and a DIRECTORY; see --help");
    scale.size = ParseSize(size);
    GenerateProject(arguments[0], scale, arguments[1]);
    return kExitFine;
  });
}
