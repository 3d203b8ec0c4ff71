// Deflate in its two wrappings, by libdeflate.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfstream {

enum class Wrapping { kZlib, kGzip };

// Nothing if the bytes are damaged, or would come to more than `limit`.
std::optional<std::string> Inflate(std::string_view bytes, Wrapping wrapping, size_t limit);

bool IsGzip(std::string_view bytes);
std::string Gzip(std::string_view bytes);

}  // namespace perfstream
