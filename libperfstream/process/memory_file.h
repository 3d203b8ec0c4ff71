// A file without a name, in memory. Unlike a pipe, it never makes a child wait for its parent.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "base/error.h"

namespace perfstream {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = "")
      : descriptor_(memfd_create("perfstream", MFD_CLOEXEC)) {
    if (pwrite(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
      throw SystemError("cannot make a file in memory");
    }
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  std::string Read() const {
    std::string bytes(lseek(descriptor_, 0, SEEK_END), '\0');
    if (pread(descriptor_, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
      throw SystemError("cannot read a file in memory");
    }
    return bytes;
  }

 private:
  int descriptor_;
};

}  // namespace perfstream
