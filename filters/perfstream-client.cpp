#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "scenario/client.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-client",
                   .summary = "Be a traced Wayland client, for scenarios",
                   .example = "WAYLAND_DISPLAY=nested perfstream-client --behavior continuous",
                   .arguments = ""},
                  argc, argv);
  Behavior behavior = Behavior::kSwapOnInput;
  double work = 0;
  command.Choice("behavior", Join(BehaviorNames(), "|"), behavior,
                 "when to draw (default swap_on_input)");
  command.Option("work", "MS", work, "keep the processor busy for this long in each frame");

  return command.Run([&] {
    if (!(work >= 0)) throw Error("--work cannot be negative");
    RunClient(behavior, work / 1000);
    return kExitFine;
  });
}
