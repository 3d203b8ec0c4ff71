#include "base/compression.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>

namespace perfstream {

std::optional<std::string> Inflate(std::string_view bytes, Wrapping wrapping, size_t limit) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto inflate =
      wrapping == Wrapping::kZlib ? libdeflate_zlib_decompress_ex : libdeflate_gzip_decompress_ex;
  for (size_t wanted = 4096 + 4 * bytes.size(); inflater; wanted *= 4) {
    std::string text(std::min(wanted, limit), '\0');
    size_t used = 0;
    size_t size = 0;
    const libdeflate_result outcome =
        inflate(inflater.get(), bytes.data(), bytes.size(), text.data(), text.size(), &used, &size);
    if (outcome == LIBDEFLATE_SUCCESS) return text.erase(size);
    if (outcome != LIBDEFLATE_INSUFFICIENT_SPACE || wanted >= limit) break;
  }
  return std::nullopt;
}

bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

std::string Gzip(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> deflater(
      libdeflate_alloc_compressor(6), libdeflate_free_compressor);
  if (!deflater) throw std::bad_alloc();
  std::string packed(libdeflate_gzip_compress_bound(deflater.get(), bytes.size()), '\0');
  packed.resize(libdeflate_gzip_compress(deflater.get(), bytes.data(), bytes.size(), packed.data(),
                                         packed.size()));
  return packed;
}

}  // namespace perfstream
