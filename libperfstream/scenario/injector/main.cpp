// Sends a scenario's input. It is private to perfstream, which starts it as
//
//   perfstream-injector METHOD KIND KEY COUNT SECONDS WINDOW SERVER_PID [COMMAND...]
//
// It says when its device is ready. Then USR2 nudges the pointer, and USR1 starts the events.
// It says when those are sent. Then USR2 wakes the server.
// `perfstream-injector probe` only tells whether there is an X display.

#include <linux/input-event-codes.h>
#include <sys/prctl.h>

#include <cerrno>
#include <cmath>
#include <csignal>
#include <ctime>
#include <functional>

#include "base/error.h"
#include "base/io.h"
#include "base/number.h"
#include "devices.h"
#include "scenario/tracepoints.h"

namespace perfstream {
namespace {

struct Request {
  std::string method;
  InputKind kind;
  int code;
  int64_t count;
  double interval;
  std::string window;
  std::string server_pid;
  std::vector<std::string> command;
};

Request Parse(const std::vector<std::string>& words) {
  if (words.size() < 7) throw Error("this program is for perfstream-scenario to run");
  const auto kind = static_cast<InputKind>(ParseInteger(words[1]).value_or(0));
  const int code = kind == InputKind::kKey      ? KeyCode(words[2])
                   : kind == InputKind::kButton ? BTN_LEFT
                                                : 0;
  return {words[0],
          kind,
          code,
          ParseInteger(words[3]).value_or(0),
          ParseNumber(words[4]).value_or(0),
          words[5],
          words[6],
          {words.begin() + 7, words.end()}};
}

std::unique_ptr<Device> Open(const Request& request) {
  if (request.method == "uinput") return OpenUinput(request.kind, request.code, request.server_pid);
  std::unique_ptr<Device> xtest = request.window.empty() ? nullptr : OpenXtest(request.window);
  if (request.method == "xtest") return xtest;
  return OpenCommand(request.command, std::move(xtest));
}

// Says `line`, and then acts at each USR2 until USR1 comes.
void Serve(std::string_view line, const std::function<void()>& act) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  sigaddset(&signals, SIGUSR2);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  StandardOutput().Write(line);
  StandardOutput().Flush();
  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGUSR2;) act();
}

void SleepUntil(const timespec& start, double seconds) {
  constexpr int64_t kSecond = 1'000'000'000;
  const int64_t nanoseconds = start.tv_nsec + std::llround(seconds * kSecond);
  const timespec due{start.tv_sec + nanoseconds / kSecond, nanoseconds % kSecond};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, nullptr) == EINTR) {
  }
}

// Each event is due at a time counted from the start, so a late one delays no other.
void Inject(const Request& request, Device& device) {
  prctl(PR_SET_TIMERSLACK, 1);
  timespec start{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  InputEvent event{.kind = request.kind, .code = request.code};
  for (; event.index < request.count; ++event.index) {
    SleepUntil(start, (event.index + 0.75) * request.interval);
    device.Prepare();
    SleepUntil(start, (event.index + 1) * request.interval);
    event.pressed = event.index % 2 == 0;
    TraceInputSent(event);
    device.Send(event);
  }
  SleepUntil(start, (request.count + 1) * request.interval);
}

}  // namespace
}  // namespace perfstream

int main(int argc, char** argv) {
  using namespace perfstream;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words == std::vector<std::string>{"probe"}) return CanOpenDisplay() ? 0 : 1;
  try {
    const Request request = Parse(words);
    const std::unique_ptr<Device> device = Open(request);
    Serve(kReadyLine, [&, forwards = false]() mutable {
      forwards = !forwards;
      device->Prepare();
      device->Send({.index = -1, .kind = InputKind::kMotion, .pressed = forwards});
    });
    Inject(request, *device);
    Serve(kSentLine, [&] { device->Wake(); });
    return 0;
  } catch (const std::exception& error) {
    WriteStandardError(fmt::format("perfstream-injector: {}\n", error.what()));
    return 2;
  }
}
