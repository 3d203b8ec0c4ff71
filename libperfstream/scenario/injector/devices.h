// The ways of getting input to a server.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "scenario/input_event.h"

namespace perfstream {

class Device {
 public:
  virtual ~Device() = default;

  // What must happen before each event, and is no part of its latency.
  virtual void Prepare() {}
  // Motion goes one way when `pressed`, and otherwise back.
  virtual void Send(const InputEvent& event) = 0;
  // Makes the server look at its queue, without giving it input.
  virtual void Wake() {}
};

bool CanOpenDisplay();

// The code of a key named as in <linux/input-event-codes.h>, without "KEY_".
int KeyCode(const std::string& name);

// Waits until no other scenario is using the display, and puts the pointer and the focus in the
// window of that title.
std::unique_ptr<Device> OpenXtest(const std::string& title);

// Waits until the server has opened the new device.
std::unique_ptr<Device> OpenUinput(InputKind kind, int code, const std::string& server_pid);

// Runs `command` for each event. `aim`, if there is one, keeps the focus on the server.
std::unique_ptr<Device> OpenCommand(std::vector<std::string> command, std::unique_ptr<Device> aim);

}  // namespace perfstream
