#include "process/interrupt.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <csignal>

#include "base/clock.h"
#include "base/error.h"

namespace perfstream {
namespace {

std::atomic<int> caught_signal = 0;
// Never drained, so it wakes every poll, even one that starts just after the signal.
std::array<int, 2> wake_pipe = {-1, -1};

void NoteSignal(int signal) {
  const int saved = errno;
  if (caught_signal.exchange(signal) == 0) {
    [[maybe_unused]] const ssize_t written = write(wake_pipe[1], "", 1);
  }
  errno = saved;
}

}  // namespace

void CatchInterrupts() {
  if (wake_pipe[0] >= 0) return;
  if (pipe2(wake_pipe.data(), O_CLOEXEC) != 0) throw SystemError("cannot make a pipe");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup
    action.sa_handler = NoteSignal;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

void ThrowIfInterrupted() {
  const int signal = caught_signal;
  if (signal == SIGINT) throw Interrupted("interrupted");
  if (signal == SIGHUP) throw Interrupted("interrupted by a hang-up");
  if (signal != 0) throw Interrupted("interrupted by SIGTERM");
}

void Sleep(double seconds) { WaitUntilReadable(-1, seconds); }

bool WaitUntilReadable(int descriptor, double seconds) {
  constexpr double kLongestPoll = 3600;
  const double deadline = MonotonicNow() + seconds;
  while (true) {
    const double left = std::clamp(deadline - MonotonicNow(), 0.0, kLongestPoll);
    const timespec limit = {static_cast<time_t>(left), static_cast<long>(std::fmod(left, 1) * 1e9)};
    std::array<pollfd, 2> watched = {{{descriptor, POLLIN, 0}, {wake_pipe[0], POLLIN, 0}}};
    if (ppoll(watched.data(), watched.size(), &limit, nullptr) < 0 && errno != EINTR) {
      throw SystemError("cannot wait");
    }
    ThrowIfInterrupted();
    if (watched[0].revents != 0) return true;
    if (MonotonicNow() >= deadline) return false;
  }
}

}  // namespace perfstream
