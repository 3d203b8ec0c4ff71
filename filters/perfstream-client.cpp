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
  const std::vector<std::string> behaviors = BehaviorNames();
  std::string behavior = behaviors[0];
  double work = 0;
  command.Option("behavior", "NAME", behavior,
                 "when to draw: swap_on_input (the default), continuous or idle");
  command.Option("work", "MS", work, "keep the processor busy for this long in each frame");

  return command.Run([&] {
    const auto found = std::find(behaviors.begin(), behaviors.end(), behavior);
    if (found == behaviors.end()) {
      throw Error("--behavior {}: expected one of {}", Quote(behavior), Join(behaviors, ", "));
    }
    if (!(work >= 0)) throw Error("--work cannot be negative");
    RunClient(static_cast<Behavior>(found - behaviors.begin()), work / 1000);
    return kExitFine;
  });
}
