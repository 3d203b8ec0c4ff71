#include "process/program.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/error.h"
#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "process/child.h"

namespace perfstream {
namespace {

bool IsProgram(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && !IsDirectory(path);
}

void Finish(pollfd& stream) {
  close(stream.fd);
  stream.fd = -1;
}

void Feed(pollfd& stream, std::string_view& input) {
  if (stream.revents == 0) return;
  const ssize_t sent = send(stream.fd, input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (sent > 0) input.remove_prefix(sent);
  if (input.empty() || (sent < 0 && errno != EAGAIN && errno != EINTR)) Finish(stream);
}

void Drain(pollfd& stream, std::string& text) {
  if (stream.revents == 0) return;
  std::array<char, 65536> block;
  const ssize_t got = TEMP_FAILURE_RETRY(read(stream.fd, block.data(), block.size()));
  if (got <= 0) return Finish(stream);
  text.append(block.data(), got);
}

}  // namespace

std::string ProgramDirectory() { return DirectoryOf(AbsolutePath("/proc/self/exe")); }

std::string DataDirectory() { return DirectoryOf(ProgramDirectory()) + "/share/perfstream"; }

std::optional<std::string> FindOnPath(const std::string& name, std::string_view directories) {
  for (const std::string_view directory : Split(directories, ':')) {
    const std::string folder(directory.empty() ? "." : directory);
    if (!IsProgram(folder + "/" + name)) continue;
    return (folder.starts_with('/') ? folder : AbsolutePath(folder)) + "/" + name;
  }
  return std::nullopt;
}

std::optional<std::string> FindProgram(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return IsProgram(name) ? std::optional(name) : std::nullopt;
  }
  if (std::string beside = ProgramDirectory() + "/" + name; IsProgram(beside)) return beside;
  const std::string path = Environment("PATH");
  return FindOnPath(name, path.empty() ? "/usr/bin:/bin" : path);
}

std::vector<char*> ArgumentVector(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

void ExecProgram(const std::vector<std::string>& arguments) {
  const std::string program = FindProgram(arguments.at(0)).value_or(arguments[0]);
  const auto on_closed_pipe = std::signal(SIGPIPE, SIG_DFL);
  execvp(program.c_str(), ArgumentVector(arguments).data());
  std::signal(SIGPIPE, on_closed_pipe);
  throw SystemError("cannot run " + program);
}

Captured Capture(const std::vector<std::string>& arguments, std::string_view input) {
  // Unlike a pipe, a socket can be written without the risk of SIGPIPE.
  std::array<int, 2> feed = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, feed.data()) != 0) {
    throw SystemError("cannot make a pipe");
  }
  Captured captured;
  std::optional<Child> child;
  try {
    child.emplace(ChildOptions{.arguments = arguments,
                               .input = Redirect::Descriptor(feed[0]),
                               .output = Redirect::Pipe(),
                               .errors = Redirect::Pipe()});
  } catch (const Error& error) {
    captured = {.status = 127, .errors = error.what()};
  }
  close(feed[0]);
  if (!child) {
    close(feed[1]);
    return captured;
  }

  std::array<pollfd, 3> streams = {
      {{feed[1], POLLOUT, 0}, {child->TakePipe(1), POLLIN, 0}, {child->TakePipe(2), POLLIN, 0}}};
  while (streams[0].fd >= 0 || streams[1].fd >= 0 || streams[2].fd >= 0) {
    if (poll(streams.data(), streams.size(), -1) < 0) continue;
    Feed(streams[0], input);
    Drain(streams[1], captured.output);
    Drain(streams[2], captured.errors);
  }
  captured.status = child->Reap().status;
  return captured;
}

}  // namespace perfstream
