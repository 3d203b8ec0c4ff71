// Text as people save it: UTF-8 with or without a BOM, UTF-16 or Windows-1252, with LF, CR LF or CR
// line ends. It always comes out as valid UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/io.h"

namespace perfstream {

constexpr size_t kMaxLineBytes = size_t{256} << 20;

class LineReader {
 public:
  explicit LineReader(Input& input) : input_(input) {}

  // The line has no line end, and is valid until the next call. Returns as soon as one has arrived.
  bool Next(std::string_view& line);

  size_t number() const { return number_; }
  // False if the input ended within the last line, as it does when its writer is killed.
  bool terminated() const { return terminated_; }
  const std::string& name() const { return input_.name(); }

  // "FILE:LINE: MESSAGE".
  Error ErrorHere(std::string_view message) const;

 private:
  enum class Encoding { kUnknown, kUtf8, kUtf16Little, kUtf16Big };

  void DetectEncoding();
  bool Refill();

  Input& input_;
  Encoding encoding_ = Encoding::kUnknown;
  std::string text_;  // decoded; lines before start_ have been returned
  size_t start_ = 0;
  std::string repaired_;
  size_t number_ = 0;
  bool terminated_ = true;
  bool after_return_ = false;
};

// The whole input, with LF line ends.
std::string ReadText(Input& input, size_t limit = kMaxFileBytes);

// A line of a log without colour codes, Jenkins' console notes and a CI service's leading time
// stamp. The result points into `line` or `scratch`.
std::string_view CleanLogLine(std::string_view line, std::string& scratch);

}  // namespace perfstream
