#include "base/error.h"

#include <cerrno>
#include <string>
#include <system_error>

namespace perfstream {
namespace {

std::string& MutableProgramName() {
  static std::string name = "perfstream";
  return name;
}

}  // namespace

Error SystemError(std::string_view what) {
  return Error("{}: {}", what, std::generic_category().message(errno));
}

void SetProgramName(std::string_view name) { MutableProgramName() = name; }

std::string_view ProgramName() { return MutableProgramName(); }

}  // namespace perfstream
