// Messages for the user. Each says where, what was found, and what to do when that is known.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string_view>

namespace perfstream {

// The program cannot do its job: exit status 2.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// "WHAT: No space left on device", from errno.
Error SystemError(std::string_view what);

// A write failed. No reader may take this for trouble with its input and go on.
class OutputError : public Error {
 public:
  explicit OutputError(const Error& cause) : Error(cause) {}
};

// Whoever read our output has gone, which ends the program quietly.
class ClosedPipe : public std::exception {};

// The name goes into the ids of markers and error tests. Printing is left to cli.
void SetProgramName(std::string_view name);
std::string_view ProgramName();

}  // namespace perfstream
