// Text as people save it: UTF-8 with or without a BOM, UTF-16 or a code page, with LF, CR LF or CR
// line ends. It always comes out as valid UTF-8.
//
// A log is read as it is written, and may join the output of several tools, so it cannot be given
// one encoding in advance. What is UTF-8 passes unchanged, and the other words are converted.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/io.h"

namespace perfstream {

constexpr size_t kMaxLineBytes = size_t{256} << 20;

class Decoder;

class LineReader {
 public:
  // `declared` is the encoding that the file names for itself, if any.
  explicit LineReader(Input& input, std::string_view declared = "");

  // The line has no line end, and is valid until the next call. Returns as soon as one has arrived.
  bool Next(std::string_view& line);

  size_t number() const { return number_; }
  // False if the input ended within the last line, as it does when its writer is killed.
  bool terminated() const { return terminated_; }
  const std::string& name() const { return input_.name(); }

  // "FILE:LINE: MESSAGE".
  Error ErrorHere(std::string_view message) const;

 private:
  bool Refill();
  std::string_view Convert(std::string_view line);

  Input& input_;
  std::shared_ptr<Decoder> utf16_;
  std::shared_ptr<Decoder> code_page_;  // made when the first line needs it
  std::string code_page_name_;
  std::string text_;  // decoded; lines before start_ have been returned
  size_t start_ = 0;
  std::string converted_;
  size_t number_ = 0;
  bool started_ = false;
  bool terminated_ = true;
  bool after_return_ = false;
};

// The whole input, with LF line ends.
std::string ReadText(Input& input, size_t limit = kMaxFileBytes);

// The same for bytes at hand, such as the start of a file.
std::string DecodeText(std::string_view bytes);

// A line of a log without colour codes, Jenkins' console notes and a CI service's leading time
// stamp. The result points into `line` or `scratch`.
std::string_view CleanLogLine(std::string_view line, std::string& scratch);

}  // namespace perfstream
