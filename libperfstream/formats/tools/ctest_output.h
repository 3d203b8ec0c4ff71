// Undoes what CTest does to a test's output on its way into Test.xml.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfstream {

constexpr size_t kMaxCtestOutputBytes = size_t{256} << 20;

// What CTest calls gzip is zlib. Nothing if it is damaged or too large.
std::optional<std::string> InflateCtestOutput(std::string_view bytes);
// CTest cuts within a line, whose figure may have lost digits. False if nothing was cut.
bool DropCutLines(std::string& output);

}  // namespace perfstream
