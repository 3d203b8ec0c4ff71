#include "cli/command.h"
#include "harness/host_description.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-host",
                   .summary = "Describe the machine and what makes it noisy",
                   .example = "perfstream-host",
                   .arguments = ""},
                  argc, argv);
  double seconds = 3;
  command.Option("seconds", "SECONDS", seconds,
                 "how long to measure (default 3; 0 for not at all)");

  return command.Run([&] {
    StandardOutput().Write(DescribeMachine(seconds));
    return kExitFine;
  });
}
