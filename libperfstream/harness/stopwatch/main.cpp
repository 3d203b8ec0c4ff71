// Starts and times commands for the harness, on the host or as a container's first process.
//
// A child's peak memory starts at its parent's, and a container has none of our libraries, so this
// is a small static program that uses nothing of libperfstream. It adopts orphans, and ends them
// all when its input closes, so that even a harness that is killed leaves nothing running.
// Builds go through it for that reason alone: a process group would miss their daemons, and nobody
// would be left to signal it.

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <vector>

#include "activity.h"
#include "protocol.h"

namespace perfstream::stopwatch {
namespace {

constexpr double kGraceSeconds = 5;
constexpr double kOutputCheckSeconds = 0.25;
// Activity is sampled every millisecond at first, and then after each such share of the time so
// far.
constexpr double kSampleShare = 0.002;
constexpr off_t kLogBytes = off_t{16} << 20;

int signals = -1;

double Now() {
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

double Seconds(timeval time) { return static_cast<double>(time.tv_sec) + 1e-6 * time.tv_usec; }

// The process group of `pid` if it is our child, else 0.
pid_t GroupOfChild(pid_t pid) {
  std::array<char, 512> text = {};
  std::snprintf(text.data(), text.size(), "/proc/%d/stat", pid);
  const int file = open(text.data(), O_RDONLY | O_CLOEXEC);
  const bool known = file >= 0 && read(file, text.data(), text.size() - 1) > 0;
  close(file);
  const char* after_name = known ? std::strrchr(text.data(), ')') : nullptr;
  pid_t parent = 0;
  pid_t group = 0;
  if (after_name == nullptr || std::sscanf(after_name, ") %*c %d %d", &parent, &group) != 2)
    return 0;
  return parent == getpid() ? group : 0;
}

// What to pass to kill, to reach every child and its group.
std::vector<pid_t> Targets() {
  std::vector<pid_t> targets;
  DIR* processes = opendir("/proc");
  if (processes == nullptr) return targets;
  while (const dirent* entry = readdir(processes)) {
    const pid_t pid = std::atoi(entry->d_name);
    const pid_t group = pid > 0 ? GroupOfChild(pid) : 0;
    if (group > 0) targets.push_back(group == getpgrp() || group == 1 ? pid : -group);
  }
  closedir(processes);
  return targets;
}

bool ReapAndCheckForChildren() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) continue;
  return ended == 0;
}

void EndChildren() {
  const double start = Now();
  std::vector<pid_t> asked;
  // The limit is for a child that we may not signal.
  for (useconds_t pause = 500; ReapAndCheckForChildren() && Now() < start + 2 * kGraceSeconds;) {
    for (const pid_t target : Targets()) {
      if (Now() > start + kGraceSeconds) kill(target, SIGKILL);
      if (std::ranges::count(asked, target) > 0) continue;
      kill(asked.emplace_back(target), SIGTERM);
      kill(target, SIGCONT);
    }
    usleep(pause = std::min<useconds_t>(2 * pause, 50000));
  }
}

[[noreturn]] void Quit() {
  EndChildren();
  _exit(0);
}

// Whether the input is ready. Returns early too when a child ends.
bool Await(double seconds) {
  std::array<pollfd, 2> watched = {{{STDIN_FILENO, POLLIN, 0}, {signals, POLLIN, 0}}};
  poll(watched.data(), watched.size(), seconds < 0 ? -1 : static_cast<int>(seconds * 1000) + 1);
  signalfd_siginfo signal = {};
  if (watched[1].revents != 0 && read(signals, &signal, sizeof signal) > 0 &&
      signal.ssi_signo != SIGCHLD) {
    Quit();
  }
  return watched[0].revents != 0;
}

void Receive(void* target, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t got = read(STDIN_FILENO, static_cast<char*>(target) + done, bytes - done);
    if (got <= 0) Quit();
    done += got;
  }
}

void Send(const Reply& reply) {
  if (write(STDOUT_FILENO, &reply, sizeof reply) != sizeof reply) Quit();
}

class RequestedCommand {
 public:
  RequestedCommand() {
    while (!Await(-1)) continue;
    Receive(&request_, sizeof request_);
    text_.resize(request_.bytes);
    Receive(text_.data(), text_.size());
    for (size_t at = 0; at < text_.size(); at += std::strlen(&text_[at]) + 1) {
      auto& list = fields_.size() < kFields         ? fields_
                   : words_.size() < request_.words ? words_
                                                    : variables_;
      list.push_back(&text_[at]);
    }
    words_.push_back(nullptr);
    Inherit();
  }

  Reply Run() {
    Reply reply = {.outcome = Reply::kNotStarted, .code = OpenStreams()};
    if (reply.code == 0) {
      reply.code = ENOENT;
      if (const std::string program = Find(); !program.empty()) {
        reply = Time(program.c_str(), words_.data());
      }
      // It may be one of the shell's own commands, or a script without a first line.
      if (reply.outcome == Reply::kNotStarted && *fields_[kScript] != '\0') {
        const std::array<const char*, 4> words = {"sh", "-ec", fields_[kScript], nullptr};
        reply = Time("/bin/sh", words.data());
      }
    }
    const bool succeeded = reply.outcome == Reply::kEnded && reply.code == 0;
    if (request_.leftovers == Leftovers::kKeepDaemons) {
      if (pid_ > 0) kill(-pid_, SIGKILL);
      ReapAndCheckForChildren();
    } else if (!succeeded || request_.leftovers == Leftovers::kEnd) {
      EndChildren();
    }
    for (const int stream : streams_) close(stream);
    return reply;
  }

 private:
  void Inherit() {
    const size_t given = variables_.size();
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const size_t length = std::strcspn(*entry, "=") + 1;
      const auto same = [&](const char* other) { return std::strncmp(other, *entry, length) == 0; };
      if (std::none_of(variables_.begin(), variables_.begin() + given, same)) {
        variables_.push_back(*entry);
      }
    }
    const auto is_path = [](const char* entry) { return std::strncmp(entry, "PATH=", 5) == 0; };
    auto path = std::ranges::find_if(variables_, is_path);
    if (path == variables_.end()) path = variables_.insert(path, "PATH=/usr/bin:/bin");
    path_ = std::string("PATH=") + fields_[kPathBefore] + (*path + 5) + fields_[kPathAfter];
    *path = path_.c_str();
    variables_.push_back(nullptr);
  }

  // Returns an errno. Output is appended, so the two files may be one.
  int OpenStreams() {
    constexpr int kMode = O_WRONLY | O_CREAT | O_APPEND | O_TRUNC | O_CLOEXEC;
    streams_ = {open(fields_[kInput], O_RDONLY | O_CLOEXEC), open(fields_[kOutput], kMode, 0666),
                open(fields_[kErrors], kMode, 0666)};
    return std::ranges::count(streams_, -1) == 0 && chdir(fields_[kDirectory]) == 0 ? 0 : errno;
  }

  std::string Find() const {
    if (words_[0] == nullptr) return "";
    if (std::strchr(words_[0], '/') != nullptr) return words_[0];
    for (size_t at = 5; at <= path_.size();) {
      const size_t end = std::min(path_.find(':', at), path_.size());
      std::string file = (end == at ? "." : path_.substr(at, end - at)) + "/" + words_[0];
      struct stat status = {};
      if (stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
          access(file.c_str(), X_OK) == 0) {
        return file;
      }
      at = end + 1;
    }
    return "";
  }

  // The child shares our memory until it execs, which is how it reports a failure to.
  [[gnu::noinline]] pid_t Start(const char* program, const char* const* words) {
    sigset_t none;
    sigemptyset(&none);
    start_error_ = 0;
    const pid_t pid = vfork();
    if (pid < 0) start_error_ = errno;
    if (pid != 0) return pid;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    for (int stream = 0; stream < 3; ++stream) dup2(streams_[stream], stream);
    execve(program, const_cast<char* const*>(words), const_cast<char* const*>(variables_.data()));
    start_error_ = errno;
    _exit(127);
  }

  Reply Time(const char* program, const char* const* words) {
    // The child inherits its CPUs, since moving itself there would count as time and as a wait.
    cpu_set_t usual;
    const bool pinned = CPU_COUNT(&request_.cpus) > 0;
    if (pinned && (sched_getaffinity(0, sizeof usual, &usual) != 0 ||
                   sched_setaffinity(0, sizeof request_.cpus, &request_.cpus) != 0)) {
      return {.outcome = Reply::kNotPinned, .code = errno};
    }
    const double start = Now();
    pid_ = Start(program, words);
    if (pinned) sched_setaffinity(0, sizeof usual, &usual);
    if (start_error_ != 0) return {.outcome = Reply::kNotStarted, .code = start_error_};
    Activity activity;
    for (double seconds = 0;;) {
      double pause = std::min(start + request_.seconds - Now(), kOutputCheckSeconds);
      if (request_.watch_activity != 0) pause = std::min(pause, kSampleShare * seconds);
      // The harness sends nothing while it waits, so this is the end of its input.
      if (Await(std::max(pause, 0.0))) Quit();
      seconds = Now() - start;
      int status = 0;
      rusage usage = {};
      if (wait4(pid_, &status, WNOHANG, &usage) == pid_) {
        const double cpu = Seconds(usage.ru_utime) + Seconds(usage.ru_stime);
        // The work of a child that nobody waited for is not in `cpu`, so it is as good as waiting.
        return {Reply::kEnded,
                status,
                seconds,
                cpu,
                1024.0 * static_cast<double>(usage.ru_maxrss),
                activity.waiting() + std::max(activity.cpu() - cpu, 0.0),
                std::max(activity.parallel(), cpu - seconds),
                usage.ru_nvcsw};
      }
      if (request_.watch_activity != 0) activity.Sample(pid_, seconds);
      if (seconds >= request_.seconds) return {.outcome = Reply::kTimedOut};
      if (!OutputFits()) return {.outcome = Reply::kTooMuchOutput};
    }
  }

  // A command that prints for ever must not fill the disk.
  bool OutputFits() const {
    const off_t bytes = std::max(lseek(streams_[1], 0, SEEK_END), lseek(streams_[2], 0, SEEK_END));
    if (request_.keep_output != 0) return bytes <= kMaxOutputBytes;
    constexpr int kFree = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    return bytes <= kLogBytes || fallocate(streams_[1], kFree, 0, bytes - kLogBytes) == 0 ||
           bytes <= kMaxOutputBytes;
  }

  Request request_ = {};
  std::string text_;
  std::string path_;
  std::vector<const char*> fields_;
  std::vector<const char*> words_;
  std::vector<const char*> variables_;
  std::array<int, 3> streams_ = {-1, -1, -1};
  pid_t pid_ = 0;
  volatile int start_error_ = 0;
};

[[noreturn]] void Serve() {
  sigset_t watched;
  sigemptyset(&watched);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, nullptr);
  signals = signalfd(-1, &watched, SFD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  Send({});
  while (true) Send(RequestedCommand().Run());
}

}  // namespace
}  // namespace perfstream::stopwatch

int main() { perfstream::stopwatch::Serve(); }
