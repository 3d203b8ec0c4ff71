#include "scenario/processes.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "base/clock.h"
#include "base/files.h"
#include "base/number.h"

namespace perfstream {
namespace {

constexpr double kTickSeconds = 0.025;
constexpr double kStopGraceSeconds = 2;
constexpr double kIdleSeconds = 0.25;
constexpr double kIdleCpuSeconds = 0.004;

std::vector<int64_t> NumberedEntries(const std::string& path) {
  std::vector<int64_t> numbers;
  for (const std::string& name : ListDirectory(path)) {
    if (const auto number = ParseInteger(name)) numbers.push_back(*number);
  }
  return numbers;
}

bool IsRunnable(const std::string& thread_status) {
  const std::string status = ReadFileIfAny(thread_status).value_or("");  // "PID (NAME) STATE ..."
  return status.substr(status.rfind(')') + 1).starts_with(" R");
}

bool AnyIsRunnable(const std::vector<int64_t>& pids) {
  for (const int64_t pid : pids) {
    for (const int64_t thread : NumberedEntries(fmt::format("/proc/{}/task", pid))) {
      if (IsRunnable(fmt::format("/proc/{}/task/{}/stat", pid, thread))) return true;
    }
  }
  return false;
}

double CpuSeconds(const std::vector<int64_t>& pids) {
  double seconds = 0;
  for (const int64_t pid : pids) {
    clockid_t clock = 0;
    timespec used{};
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0) {
      seconds += used.tv_sec + used.tv_nsec / 1e9;
    }
  }
  return seconds;
}

}  // namespace

// Not under $TMPDIR, which may be too long for a socket's path, or closed to the tracer's user.
ScenarioProcesses::ScenarioProcesses(double timeout)
    : timeout_(timeout), directory_("perfstream-scenario", "/tmp") {
  if (mkdir(sockets().c_str(), 0700) != 0 || mkdir(logs().c_str(), 0700) != 0) {
    throw SystemError("cannot write in " + directory());
  }
}

ScenarioProcesses::~ScenarioProcesses() { StopAll(); }

Child& ScenarioProcesses::Start(const std::string& name, ChildOptions options, bool finishes) {
  options.errors = Redirect::File(LogPath(name));
  if (options.output.kind == Redirect::kNull) options.output = options.errors;
  try {
    running_.push_back({name, std::make_unique<Child>(options), finishes});
  } catch (const Error& error) {
    throw ProcessFailure(name, fmt::format("did not start: {}", error.what()));
  }
  return *running_.back().child;
}

void ScenarioProcesses::StopAll() {
  for (; !running_.empty(); running_.pop_back()) {
    running_.back().child->Stop(kStopGraceSeconds);
  }
  for (; !listeners_.empty(); listeners_.pop_back()) close(listeners_.back().descriptor);
}

void ScenarioProcesses::Listen(int descriptor, std::function<bool()> serve) {
  listeners_.push_back({descriptor, std::move(serve)});
}

const ScenarioProcesses::Process& ScenarioProcesses::Find(const std::string& name) const {
  return *std::find_if(running_.begin(), running_.end(),
                       [&](const Process& process) { return process.name == name; });
}

void ScenarioProcesses::ThrowIfAnyFailed() {
  const auto first_failure = [&]() -> std::optional<ProcessFailure> {
    for (const Process& process : running_) {
      const std::optional<Exit> exit = process.child->Wait(0);
      if (!exit || (process.finishes && exit->status == 0)) continue;
      return ProcessFailure(process.name,
                            (process.finishes ? "" : "ended early: it ") + exit->Describe());
    }
    return std::nullopt;
  };
  const std::optional<ProcessFailure> failure = first_failure();
  if (!failure) return;
  // A dying server can take its clients down before it has ended itself, and it is the cause.
  Sleep(0.3);
  throw ProcessFailure(first_failure().value_or(*failure));
}

void ScenarioProcesses::Pause(double seconds) {
  std::vector<pollfd> polled;
  polled.reserve(listeners_.size());
  for (const Listener& listener : listeners_) {
    polled.push_back({listener.serve ? listener.descriptor : -1, POLLIN, 0});
  }
  poll(polled.data(), polled.size(), static_cast<int>(std::ceil(seconds * 1000)));
  ThrowIfInterrupted();
  for (size_t i = 0; i < polled.size(); ++i) {
    if (polled[i].revents != 0 && !listeners_[i].serve()) listeners_[i].serve = nullptr;
  }
}

bool ScenarioProcesses::WaitFor(const std::function<bool()>& condition, double seconds) {
  const double deadline = MonotonicNow() + seconds;
  while (true) {
    const bool met = condition();
    ThrowIfAnyFailed();
    const double left = deadline - MonotonicNow();
    if (met || left <= 0) return met;
    Pause(std::min(left, kTickSeconds));
  }
}

void ScenarioProcesses::Await(const std::string& name, const std::string& what,
                              const std::function<bool()>& condition) {
  if (WaitFor(condition, timeout_)) return;
  throw ProcessFailure(name, fmt::format("did not {} within the timeout of {} s", what, timeout_));
}

void ScenarioProcesses::AwaitText(const std::string& name, const std::string& what,
                                  std::string_view text) {
  Await(name, what, [&] { return HasPrinted(name, text); });
}

void ScenarioProcesses::AwaitEnd(const std::string& name, double seconds) {
  Child& child = *Find(name).child;
  if (WaitFor([&] { return child.Wait(0).has_value(); }, seconds)) return;
  throw ProcessFailure(name, fmt::format("did not finish within {} s", seconds));
}

bool ScenarioProcesses::WaitUntilIdle(double seconds) {
  std::vector<int64_t> pids;
  for (const Process& process : running_) {
    for (const int64_t pid : Pids(process.name)) pids.push_back(pid);
  }
  double quiet_since = MonotonicNow();
  double used = CpuSeconds(pids);
  return WaitFor(
      [&] {
        if (const double now_used = CpuSeconds(pids); now_used - used > kIdleCpuSeconds) {
          used = now_used;
          quiet_since = MonotonicNow();
        }
        return MonotonicNow() - quiet_since >= kIdleSeconds && !AnyIsRunnable(pids);
      },
      seconds);
}

bool ScenarioProcesses::HasPrinted(const std::string& name, std::string_view text) const {
  const auto holds = [&](const std::string& path) {
    return ReadFileIfAny(path).value_or("").find(text) != std::string::npos;
  };
  return holds(LogPath(name)) || holds(OutputPath(name));
}

std::vector<int64_t> ScenarioProcesses::Pids(const std::string& name) const {
  const int leader = Find(name).child->pid();
  std::vector<int64_t> pids = {leader};
  for (const int64_t pid : NumberedEntries("/proc")) {
    if (pid != leader && getpgid(pid) == leader) pids.push_back(pid);
  }
  return pids;
}

}  // namespace perfstream
