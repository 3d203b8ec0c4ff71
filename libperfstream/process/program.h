// Finding and running other programs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfstream {

// Where this program is, and its installation's share/perfstream.
std::string ProgramDirectory();
std::string DataDirectory();

// Beside this program, else on PATH.
std::optional<std::string> FindProgram(const std::string& name);
// In a list of directories such as PATH's.
std::optional<std::string> FindOnPath(const std::string& name, std::string_view directories);

// For exec: points into `words`, and ends with a null.
std::vector<char*> ArgumentVector(const std::vector<std::string>& words);

// Replaces this process. Throws if it cannot.
[[noreturn]] void ExecProgram(const std::vector<std::string>& arguments);

struct Captured {
  int status = 0;  // as a shell gives it: 127 if it was not found, 128 + N after signal N
  std::string output;
  std::string errors;
};

// Runs a program found by FindProgram to its end, without a shell, feeding it `input`.
Captured Capture(const std::vector<std::string>& arguments, std::string_view input = {});

}  // namespace perfstream
