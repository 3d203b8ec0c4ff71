#include "scenario/display.h"

#include <poll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"

namespace perfstream {
namespace {

constexpr const char* kName = "Xvfb";

bool HasDisplay(const ScenarioProcesses& processes, const std::string& injector) {
  if (Environment("DISPLAY").empty()) return false;
  const auto exit = Child({.arguments = {injector, "probe"}, .errors = Redirect::Null()})
                        .Wait(processes.timeout());
  return exit && exit->status == 0;
}

// An Xauthority file with a secret for any display, which keeps other users out.
std::string NewAuthority() {
  using namespace std::string_literals;
  std::string secret(16, '\0');
  if (getentropy(secret.data(), secret.size()) != 0) throw SystemError("cannot get random bytes");
  return "\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10"s + secret;
}

}  // namespace

std::map<std::string, std::optional<std::string>> ProvideDisplay(ScenarioProcesses& processes,
                                                                 const std::string& injector,
                                                                 int width, int height) {
  if (HasDisplay(processes, injector)) return {};
  const std::string authority = processes.sockets() + "/Xauthority";
  WriteFile(authority, NewAuthority());
  // It writes a free display's number once it listens there. -r turns key repeat off.
  processes.Start(kName, {.arguments = {"Xvfb", "-displayfd", "1", "-auth", authority, "-screen",
                                        "0", fmt::format("{}x{}x24", width, height), "-nolisten",
                                        "tcp", "-noreset", "-r"},
                          .output = Redirect::File(processes.OutputPath(kName))});
  std::string number;
  processes.Await(kName, "open a display", [&] {
    number = ReadFileIfAny(processes.OutputPath(kName)).value_or("");
    return number.ends_with('\n');
  });
  return {{"DISPLAY", fmt::format(":{}", Trim(number))}, {"XAUTHORITY", authority}};
}

bool WaylandAnswers(const std::string& socket_path) {
  // wl_display@1.sync(new wl_callback@2), which is 12 bytes long; and the callback's event.
  constexpr uint32_t kRequest[] = {1, 12 << 16, 2};
  constexpr int kPatienceMilliseconds = 1000;
  uint32_t sender = 0;

  sockaddr_un address{.sun_family = AF_UNIX};
  socket_path.copy(address.sun_path, sizeof address.sun_path - 1);
  pollfd connection{socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), POLLIN, 0};
  const bool answered =
      connect(connection.fd, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      send(connection.fd, kRequest, sizeof kRequest, MSG_NOSIGNAL) == sizeof kRequest &&
      poll(&connection, 1, kPatienceMilliseconds) == 1 &&
      recv(connection.fd, &sender, sizeof sender, 0) == sizeof sender && sender == kRequest[2];
  close(connection.fd);
  return answered;
}

}  // namespace perfstream
