// Names the lines of a log that a reader could not account for, so that none is dropped in silence.
#pragma once

#include <string_view>

#include "base/doubt.h"
#include "base/lines.h"

namespace perfstream {

// Each method is about the reader's current line, and adds a warning. After the first few, one more
// warning stands for the rest.
class UnreadLines {
 public:
  UnreadLines(const LineReader& lines, Doubts& doubts) : lines_(lines), doubts_(doubts) {}

  // For a line that looks like one of the tool's results or failures.
  void Add(std::string_view line);
  // For any other line that was not read. It is named only if it is what a shell or a language's
  // runtime prints when a program dies.
  void AddIfCrash(std::string_view line);

 private:
  void Warn(std::string_view problem, std::string_view line);

  const LineReader& lines_;
  Doubts& doubts_;
  size_t count_ = 0;
};

}  // namespace perfstream
