#include "harness/stopwatch.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/files.h"
#include "base/number.h"
#include "harness/stopwatch/protocol.h"
#include "process/program.h"

namespace perfstream {
namespace {

using stopwatch::Reply;
using stopwatch::Request;

constexpr double kStartSeconds = 300;
// More than the stopwatch gives its own children.
constexpr double kStopSeconds = 20;

std::string Encode(const Job& job) {
  std::string bytes(sizeof(Request), '\0');
  const auto add = [&](const std::string& text) {
    if (text.find('\0') != std::string::npos) throw Failure(job.what + " holds a NUL character");
    bytes.append(text.c_str(), text.size() + 1);
  };
  for (const std::string* field : {&job.directory, &job.output, &job.errors, &job.path_before,
                                   &job.path_after, &job.invocation.script}) {
    add(*field);
  }
  for (const std::string& word : job.invocation.ExpandedWords(job.variables)) add(word);
  for (const auto& [name, value] : job.variables) add(name + "=" + value);

  const Request request = {.seconds = job.seconds,
                           .bytes = static_cast<uint32_t>(bytes.size() - sizeof(Request)),
                           .words = static_cast<uint32_t>(job.invocation.words.size()),
                           .spare_leftovers = job.spare_leftovers,
                           .keep_output = job.output != job.errors};
  std::memcpy(bytes.data(), &request, sizeof request);
  return bytes;
}

void Check(const Job& job, const Reply& reply) {
  if (reply.outcome == Reply::kEnded && reply.code == 0) return;
  // Of two streams, the errors say more, if there are any.
  const std::string& log = EndOfFile(job.errors).empty() ? job.output : job.errors;
  switch (reply.outcome) {
    case Reply::kNotStarted:
      throw Failure(fmt::format("{} cannot run {} in {}: {}", job.what,
                                job.invocation.Arguments(job.variables)[0], job.directory,
                                std::strerror(reply.code)));
    case Reply::kTimedOut:
      throw Failure(fmt::format("{} timed out after {} s", job.what, FormatExact(job.seconds)),
                    EndOfFile(log));
    case Reply::kTooMuchOutput:
      throw Failure(job.what + " wrote more than 1 GiB", EndOfFile(log));
    case Reply::kEnded:
      CheckExit(job.what, Exit::OfWaitStatus(reply.code), log);
  }
}

}  // namespace

std::string Stopwatch::Program() {
  std::string path =
      AbsolutePath(ProgramDirectory() + "/../libexec/perfstream/perfstream-stopwatch");
  if (!FileExists(path)) throw Error("{} is missing from this installation", path);
  return path;
}

Stopwatch::Stopwatch(const std::vector<std::string>& launcher, std::string log)
    : log_(std::move(log)),
      child_({.arguments = launcher,
              .input = Redirect::Pipe(),
              .output = Redirect::Pipe(),
              .errors = Redirect::File(log_)}),
      requests_(child_.TakePipe(STDIN_FILENO)),
      replies_(child_.TakePipe(STDOUT_FILENO)) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    Reply greeting = {};
    Receive(&greeting, sizeof greeting, kStartSeconds);
  } catch (...) {
    Close();
    throw;
  }
}

Stopwatch::~Stopwatch() { Close(); }

void Stopwatch::Close() {
  close(requests_);
  child_.Stop(kStopSeconds);
  close(replies_);
}

void Stopwatch::Receive(void* reply, size_t bytes, double seconds) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t got = WaitUntilReadable(replies_, seconds)
                            ? read(replies_, static_cast<char*>(reply) + done, bytes - done)
                            : 0;
    if (got <= 0) {
      child_.Wait(1);
      const std::string ending = child_.Stop(kStopSeconds).Describe();
      throw Failure("the container or process that runs the commands " + ending, EndOfFile(log_));
    }
    done += got;
  }
}

Timing Stopwatch::Time(const Job& job) {
  const std::string request = Encode(job);
  for (size_t done = 0; done < request.size();) {
    const ssize_t sent = write(requests_, request.data() + done, request.size() - done);
    if (sent < 0) break;  // Receive says why.
    done += sent;
  }
  Reply reply = {};
  Receive(&reply, sizeof reply, job.seconds + kStartSeconds);
  Check(job, reply);
  return {reply.seconds, reply.cpu_seconds, reply.peak_bytes};
}

}  // namespace perfstream
