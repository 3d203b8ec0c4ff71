#include "formats/tools/ctest_output.h"

#include <algorithm>

#include "base/compression.h"

namespace perfstream {

std::optional<std::string> InflateCtestOutput(std::string_view bytes) {
  return Inflate(bytes, Wrapping::kZlib, kMaxCtestOutputBytes);
}

bool DropCutLines(std::string& output) {
  const size_t notice = output.find("[This part of the test output was removed");
  if (notice == output.npos) return false;
  size_t start = notice;
  size_t end = std::min(output.find('\n', notice), output.size());
  if (notice >= 5) start = output.rfind('\n', notice - 2) + 1;
  if (output.compare(end, 4, "\n...") == 0) end = output.find('\n', end + 1);
  output.erase(start, end - start);
  return true;
}

}  // namespace perfstream
