// An input event, as it is sent and as a client receives it.
#pragma once

#include <cstdint>
#include <string_view>

namespace perfstream {

enum class InputKind : int32_t { kKey, kButton, kMotion };
constexpr const char* kInputKindNames[] = {"key", "button", "motion"};

struct InputEvent {
  int64_t index = 0;
  InputKind kind = InputKind::kKey;
  int32_t code = 0;  // as in <linux/input-event-codes.h>
  int64_t pressed = 0;
};

// The lines by which perfstream-client and the injector tell a scenario how far they are.
constexpr std::string_view kReadyLine = "ready\n";
constexpr std::string_view kSentLine = "sent all the input\n";
constexpr std::string_view kKeyboardFocusLine = "has the keyboard\n";
constexpr std::string_view kPointerFocusLine = "has the pointer\n";
constexpr std::string_view kHandledPrefix = "handled ";  // and the count so far

// If this is set, perfstream-client's standard input is a socket. The client sends it each
// InputEvent, and draws a frame if the byte that comes back is not 0.
constexpr const char* kCallbackVariable = "PERFSTREAM_CLIENT_CALLBACK";

}  // namespace perfstream
