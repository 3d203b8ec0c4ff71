// Scenarios with behaviour of your own. C++17. See perfstream-api(3); members mean what the keys of
// perfstream-scenario(5) do, and an empty one is a key left out.
#pragma once

#include <perfstream/results.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#pragma GCC visibility push(default)
namespace perfstream::scenario {

enum class InputKind { kKey, kButton, kMotion };

struct InputEvent {
  std::int64_t index = 0;  // counts what this client has received
  InputKind kind = InputKind::kKey;
  int code = 0;  // as in <linux/input-event-codes.h>
  bool pressed = false;
};

struct Server {
  std::string name{};
  std::string preset{};
  std::vector<std::string> reports{};
  std::string host{};
  bool native = false;
  std::string size{};
  std::vector<std::string> command{};
  std::vector<std::string> arguments{};
  std::map<std::string, std::string> environment{};
};

struct Client {
  std::string name{};
  std::string server{};
  // Called for each input event that the client receives, on the thread that called Run. The client
  // waits for it, and draws a frame if it returns true. Not for a `command` of your own.
  std::function<bool(const InputEvent&)> on_input{};
  std::string behavior{};
  double work_seconds = 0;
  std::vector<std::string> command{};
  std::string ready{};
  std::map<std::string, std::string> environment{};
};

struct Input {
  std::int64_t count = 100;
  double interval_seconds = 0.05;
  InputKind kind = InputKind::kKey;
  std::string key{};
  std::string client{};
  std::string method{};
  std::vector<std::string> command{};
};

// An event of the trace.
struct Event {
  using Value = std::variant<std::int64_t, std::uint64_t, double, std::string>;

  std::string name{};            // with its provider: "perfstream:input_received"
  std::string process{};         // a server's or client's name, else empty
  std::int64_t nanoseconds = 0;  // of CLOCK_MONOTONIC
  bool in_window = false;        // neither start-up nor aftermath
  // An array has a value for each element. A whole number is an int64_t if it fits one.
  std::map<std::string, std::vector<Value>> fields{};
};

struct Scenario {
  std::string name{};
  std::vector<Server> servers{};
  std::vector<Client> clients{};
  std::optional<Input> input{};
  double duration_seconds = 0;
  double timeout_seconds = 60;
  std::string rules{};  // a file whose metrics are wanted: see ctf-to-subunit(1)
  std::string keep{};   // a new directory for the trace and the logs
  // Called for each event of the trace, in order, once everything has stopped.
  std::function<void(const Event&)> on_event{};

  // What goes wrong in the run gives a failed result. Throws at a mistake in the members, at
  // Ctrl-C, and whatever a callback throws. Nothing is left running in any case.
  results::Result Run() const;
};

}  // namespace perfstream::scenario
#pragma GCC visibility pop
