#include "process/program.h"

#include <unistd.h>

#include <csignal>

#include "base/error.h"
#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "process/child.h"
#include "process/memory_file.h"

namespace perfstream {
namespace {

bool IsProgram(const std::string& path) {
  return access(path.c_str(), X_OK) == 0 && !IsDirectory(path);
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
  try {
    const MemoryFile given(input);
    const MemoryFile output;
    const MemoryFile errors;
    Child child({.arguments = arguments,
                 .input = Redirect::Descriptor(given.descriptor()),
                 .output = Redirect::Descriptor(output.descriptor()),
                 .errors = Redirect::Descriptor(errors.descriptor())});
    return {child.Reap().status, output.Read(), errors.Read()};
  } catch (const Error& error) {
    return {.status = 127, .errors = error.what()};
  }
}

}  // namespace perfstream
