#include "harness/stopwatch.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include "process/program.h"

namespace perfstream {
namespace {

using stopwatch::Reply;
using stopwatch::Request;

constexpr int kSkipStatus = 77;
constexpr double kStartSeconds = 300;
// More than the stopwatch gives its own children.
constexpr double kStopSeconds = 20;

std::string Encode(const ProcessSpec& spec) {
  std::string bytes(sizeof(Request), '\0');
  const auto add = [&](const std::string& text) {
    if (text.find('\0') != std::string::npos) throw Failure(spec.what + " holds a NUL character");
    bytes.append(text.c_str(), text.size() + 1);
  };
  for (const std::string* field : {&spec.directory, &spec.input, &spec.output, &spec.errors,
                                   &spec.path_before, &spec.path_after, &spec.invocation.script}) {
    add(*field);
  }
  for (const std::string& word : spec.invocation.ExpandedWords(spec.variables)) add(word);
  for (const auto& [name, value] : spec.variables) add(name + "=" + value);

  Request request = {.seconds = spec.seconds,
                     .bytes = static_cast<uint32_t>(bytes.size() - sizeof(Request)),
                     .words = static_cast<uint32_t>(spec.invocation.words.size()),
                     .leftovers = spec.leftovers,
                     .keep_output = spec.output != spec.errors,
                     .watch_activity = spec.watch_activity};
  for (const int cpu : spec.cpus) CPU_SET(cpu, &request.cpus);
  std::memcpy(bytes.data(), &request, sizeof request);
  return bytes;
}

void Check(const ProcessSpec& spec, const Reply& reply) {
  const Exit exit = Exit::OfWaitStatus(reply.code);
  if (reply.outcome == Reply::kEnded && exit.status <= spec.worst_status) return;
  // Of two streams, the errors say more, if there are any.
  const std::string log = EndOfFile(EndOfFile(spec.errors).empty() ? spec.output : spec.errors);
  switch (reply.outcome) {
    case Reply::kNotStarted:
      throw Failure(fmt::format("{} cannot run {} in {}: {}", spec.what,
                                spec.invocation.Arguments(spec.variables)[0], spec.directory,
                                std::strerror(reply.code)));
    case Reply::kNotPinned:
      throw Failure(
          fmt::format("{} cannot be pinned to its CPUs: {}", spec.what, std::strerror(reply.code)));
    case Reply::kTimedOut:
      throw Failure(fmt::format("{} timed out after {} s", spec.what, FormatExact(spec.seconds)),
                    log);
    case Reply::kTooMuchOutput:
      throw Failure(spec.what + " wrote more than 1 GiB", log);
    case Reply::kEnded:
      break;
  }
  const std::string ending = fmt::format("{} {}", spec.what, exit.Describe());
  if (exit.status != kSkipStatus) throw Failure(ending, log);
  const std::string_view text = Trim(log);
  throw Failure(text.empty() ? ending : std::string(text.substr(text.rfind('\n') + 1)), "", true);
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

Timing Stopwatch::Time(const ProcessSpec& spec) {
  Start(spec);
  return Finish(spec);
}

void Stopwatch::Start(const ProcessSpec& spec) const {
  const std::string request = Encode(spec);
  for (size_t done = 0; done < request.size();) {
    const ssize_t sent = write(requests_, request.data() + done, request.size() - done);
    if (sent < 0) break;  // Receive says why.
    done += sent;
  }
}

Timing Stopwatch::Finish(const ProcessSpec& spec) {
  Reply reply = {};
  Receive(&reply, sizeof reply, spec.seconds + kStartSeconds);
  Check(spec, reply);
  return {reply.seconds,         reply.cpu_seconds,      reply.peak_bytes,
          reply.waiting_seconds, reply.parallel_seconds, reply.waits};
}

}  // namespace perfstream
