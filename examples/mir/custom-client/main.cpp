// The scenario of input-latency.toml, with a client that waits for a slow device at each key press.
//
//   custom-client ../input-latency.toml | perfstream-table

#include <perfstream/scenario.h>
#include <unistd.h>

#include <cstdio>
#include <exception>

using namespace perfstream::scenario;

int main(int argc, char** argv) try {
  const auto on_input = [](const InputEvent& event) {
    if (event.pressed) usleep(5000);
    return true;  // draw a frame
  };

  Scenario scenario;
  scenario.name = "mir.custom-client";
  scenario.servers = {Server{"host", "mir", {"input", "compositor"}},
                      Server{"nested", "mir", {"compositor"}, "host"}};
  scenario.clients = {Client{"app", "nested", on_input}};
  scenario.input = Input{100, 0.05};
  scenario.rules = argc > 1 ? argv[1] : "input-latency.toml";

  // A metric of our own, from the trace's events.
  double frames = 0;
  scenario.on_event = [&](const Event& event) {
    if (event.in_window && event.name == "perfstream:frame_committed") ++frames;
  };

  perfstream::results::Writer out;
  perfstream::results::Result result = scenario.Run();
  result.metrics.push_back({"frames", "frames", {frames}, perfstream::results::Better::kNeither});
  out.Write(result);
  out.Finish();
} catch (const std::exception& error) {
  std::fprintf(stderr, "custom-client: %s\n", error.what());
  return 2;
}
