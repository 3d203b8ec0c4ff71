#include "store/common/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "process/scratch.h"

namespace perfstream {

void Spool::FlushIfFull() {
  constexpr size_t kBytesInMemory = 2 << 20;
  if (!file_ && memory_.size() >= kBytesInMemory) MoveToFile();
  if (file_) file_->FlushIfFull();
}

Input Spool::Take(std::string name) {
  if (!file_) return Input::FromBytes(std::move(memory_), std::move(name));
  file_->Flush();
  const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || lseek(copy, 0, SEEK_SET) != 0) throw SystemError("cannot read back " + name);
  return Input::FromDescriptor(copy, std::move(name));
}

void Spool::Flush() {
  if (file_) file_->Flush();
}

std::string Spool::ReadAt(size_t offset, size_t most) const {
  if (!file_) return memory_.substr(offset, most);
  std::string bytes(most, '\0');
  const ssize_t size = pread(descriptor_, bytes.data(), most, static_cast<off_t>(offset));
  if (size < 0) throw SystemError("cannot read back a temporary file");
  return bytes.erase(size);
}

void Spool::MoveToFile() {
  const std::string folder = TemporaryRoot();
  const std::string name = "a temporary file in " + folder;
  std::string path = folder + "/perfstream-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) throw SystemError("cannot create " + name);
  unlink(path.c_str());
  file_.emplace(Output::ToDescriptor(descriptor_, name));
  file_->buffer() = std::move(memory_);
}

}  // namespace perfstream
