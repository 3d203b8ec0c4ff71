// Bytes to be read back. More than a few wait in a file, which has no name, so that not even
// SIGKILL leaves it behind.
#pragma once

#include <optional>
#include <string>

#include "base/io.h"

namespace perfstream {

class Spool {
 public:
  // Append to it, and then call FlushIfFull.
  std::string& buffer() { return file_ ? file_->buffer() : memory_; }
  void FlushIfFull();

  Input Take(std::string name);  // once

  // Or else, after a Flush, any number of threads may read. It is empty at the end.
  void Flush();
  std::string ReadAt(size_t offset, size_t most) const;

 private:
  void MoveToFile();

  std::string memory_;
  std::optional<Output> file_;
  int descriptor_ = -1;  // the file's
};

}  // namespace perfstream
