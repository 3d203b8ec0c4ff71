#include "process/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "process/program.h"

namespace perfstream {
namespace {

constexpr double kPollSeconds = 0.002;

// Descriptors that the parent has no use for once the child has started.
class ChildEnds {
 public:
  ChildEnds() = default;
  ChildEnds(const ChildEnds&) = delete;
  ChildEnds& operator=(const ChildEnds&) = delete;
  ~ChildEnds() {
    for (const int descriptor : owned_) close(descriptor);
  }

  // Returns the child's end, and sets `ours` for a pipe.
  int Open(const Redirect& redirect, int stream, int& ours) {
    if (redirect.kind == Redirect::kInherit) return stream;
    if (redirect.kind == Redirect::kDescriptor) return redirect.descriptor;
    const bool reads = stream == STDIN_FILENO;
    if (redirect.kind == Redirect::kPipe) {
      std::array<int, 2> ends = {};
      if (pipe2(ends.data(), O_CLOEXEC) != 0) throw SystemError("cannot make a pipe");
      ours = ends[reads ? 1 : 0];
      return owned_.emplace_back(ends[reads ? 0 : 1]);
    }
    const std::string path = redirect.kind == Redirect::kFile ? redirect.path : "/dev/null";
    const int mode = reads ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
    const int descriptor = open(path.c_str(), mode | O_CLOEXEC, 0666);
    if (descriptor < 0) throw SystemError("cannot open " + path);
    return owned_.emplace_back(descriptor);
  }

 private:
  std::vector<int> owned_;
};

std::string Locate(const ChildOptions& options) {
  const std::string& name = options.arguments.at(0);
  if (name.find('/') != std::string::npos) return name;
  std::optional<std::string> found;
  if (const auto path = options.environment.find("PATH"); path != options.environment.end()) {
    found = FindOnPath(name, path->second.value_or(""));
  }
  if (!found) found = FindProgram(name);
  if (!found) throw Error("cannot run {}: it is not installed, or not on PATH", Quote(name));
  return *found;
}

std::vector<std::string> Variables(const ChildOptions& options) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!options.environment.contains(name)) variables.emplace_back(*entry);
  }
  for (const auto& [name, value] : options.environment) {
    if (value) variables.push_back(name + "=" + *value);
  }
  return variables;
}

// Runs between fork and exec, where nothing may allocate. Returns only on failure.
void ExecInChild(const char* program, char* const* arguments, char* const* variables,
                 const std::string& directory, std::array<int, 3> streams, pid_t parent) {
  setpgid(0, 0);
  for (const int signal : {SIGPIPE, SIGTERM, SIGINT}) std::signal(signal, SIG_DFL);
  // The child is not in the terminal's foreground group, and must not be stopped for writing to it.
  std::signal(SIGTTOU, SIG_IGN);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) return;

  // The sources are first moved above 2, since one stream's source may have another's number.
  for (int& source : streams) source = fcntl(source, F_DUPFD_CLOEXEC, 3);
  for (int stream = 0; stream < 3; ++stream) dup2(streams[stream], stream);
  if (directory.empty() || chdir(directory.c_str()) == 0) execve(program, arguments, variables);
}

pid_t Spawn(const ChildOptions& options, std::vector<int>& pipes) {
  const std::string program = Locate(options);
  const std::vector<std::string> variables = Variables(options);
  const std::vector<char*> argv = ArgumentVector(options.arguments);
  const std::vector<char*> envp = ArgumentVector(variables);
  int failure_pipe = -1;
  pid_t pid = -1;
  {
    ChildEnds ends;
    const std::array<int, 3> streams = {ends.Open(options.input, 0, pipes[0]),
                                        ends.Open(options.output, 1, pipes[1]),
                                        ends.Open(options.errors, 2, pipes[2])};
    const int report = ends.Open(Redirect::Pipe(), STDOUT_FILENO, failure_pipe);
    const pid_t parent = getpid();
    pid = fork();
    if (pid == 0)
      ExecInChild(program.c_str(), argv.data(), envp.data(), options.directory, streams, parent);
    if (pid <= 0) {
      [[maybe_unused]] const ssize_t written = write(report, &errno, sizeof errno);
    }
    if (pid == 0) _exit(127);
  }
  int cause = 0;
  const bool failed = TEMP_FAILURE_RETRY(read(failure_pipe, &cause, sizeof cause)) > 0;
  close(failure_pipe);
  if (!failed) return pid;
  if (pid > 0) waitpid(pid, nullptr, 0);
  const std::string place = options.directory.empty() ? "" : " in " + options.directory;
  throw Error("cannot run {}{}: {}", program, place, std::strerror(cause));
}

}  // namespace

Exit Exit::OfWaitStatus(int status) {
  if (WIFSIGNALED(status)) return {128 + WTERMSIG(status), WTERMSIG(status)};
  return {WEXITSTATUS(status)};
}

std::string Exit::Describe() const {
  if (signal != 0) return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
  return fmt::format("exited with status {}", status);
}

Child::Child(const ChildOptions& options) : name_(options.arguments.at(0)) {
  try {
    pid_ = Spawn(options, pipes_);
  } catch (const Error&) {
    CloseDescriptors();
    throw;
  }
  pid_descriptor_ = static_cast<int>(syscall(SYS_pidfd_open, pid_, 0));
}

Child::~Child() {
  CloseDescriptors();
  Stop();
}

void Child::CloseDescriptors() {
  for (const int descriptor : {pipes_[0], pipes_[1], pipes_[2], pid_descriptor_}) {
    if (descriptor >= 0) close(descriptor);
  }
}

int Child::TakePipe(int stream) { return std::exchange(pipes_.at(stream), -1); }
Input Child::TakeOutput() { return Input::FromDescriptor(TakePipe(1), "the output of " + name_); }

// Leaves it a zombie, so that its id cannot be reused while we signal its group.
bool Child::HasEnded(bool block) const {
  siginfo_t info = {};
  const int flags = WEXITED | WNOWAIT | (block ? 0 : WNOHANG);
  return TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &info, flags)) != 0 || info.si_pid != 0;
}

Exit Child::Collect() {
  int status = 0;
  const bool known = TEMP_FAILURE_RETRY(waitpid(pid_, &status, 0)) == pid_;
  return exit_.emplace(known ? Exit::OfWaitStatus(status) : Exit{127});
}

Exit Child::Reap() {
  if (exit_) return *exit_;
  HasEnded(true);
  Signal(SIGKILL);
  return Collect();
}

std::optional<Exit> Child::Wait(double seconds) {
  ThrowIfInterrupted();
  const double deadline = MonotonicNow() + seconds;
  while (!exit_ && !HasEnded(false)) {
    const double left = deadline - MonotonicNow();
    if (left <= 0) return std::nullopt;
    // Kernels before 5.3 have no descriptors for processes.
    WaitUntilReadable(pid_descriptor_, pid_descriptor_ < 0 ? std::min(left, kPollSeconds) : left);
  }
  return Reap();
}

Exit Child::Stop(double grace) {
  if (exit_ || HasEnded(false)) return Reap();
  Signal(SIGTERM);
  Signal(SIGCONT);
  const double deadline = MonotonicNow() + grace;
  // A shell dies at once, so the grace period lasts until its whole group has ended.
  while (MonotonicNow() < deadline) {
    if (!exit_ && HasEnded(false)) Collect();
    if (exit_ && kill(-pid_, 0) != 0) return *exit_;
    usleep(static_cast<useconds_t>(kPollSeconds * 1e6));
  }
  kill(-pid_, SIGKILL);
  if (!exit_) kill(pid_, SIGKILL);
  return Reap();
}

void Child::Signal(int signal) const {
  if (!exit_) kill(-pid_, signal);
}

}  // namespace perfstream
