#include "cli/command.h"
#include "v1/writer.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command(
      {.name = "perfstream-v1",
       .summary = "Write a stream as subunit v1, for Buildbot",
       .example = "perfstream-check --baseline main.subunit new.subunit | perfstream-v1"},
      argc, argv);
  command.AddStatusOptions();

  return command.Run([&] {
    ResultReader in = command.OpenInput();
    for (Result result; in.Next(result);) WriteV1(result);
    return command.StatusOf(in.outcome());
  });
}
