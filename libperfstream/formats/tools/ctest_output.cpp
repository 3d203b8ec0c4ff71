#include "formats/tools/ctest_output.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

namespace perfstream {

std::optional<std::string> Inflate(std::string_view bytes) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  for (size_t room = 4096; inflater && room <= kMaxCtestOutputBytes; room *= 2) {
    std::string text(room, '\0');
    size_t used = 0;
    size_t size = 0;
    const libdeflate_result outcome = libdeflate_zlib_decompress_ex(
        inflater.get(), bytes.data(), bytes.size(), text.data(), room, &used, &size);
    if (outcome == LIBDEFLATE_SUCCESS) return text.erase(size);
    if (outcome != LIBDEFLATE_INSUFFICIENT_SPACE) break;
  }
  return std::nullopt;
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
