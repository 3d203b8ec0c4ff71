#include "base/io.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/hash.h"

namespace perfstream {
namespace {

constexpr size_t kChunkBytes = 64 << 10;

// Whether to try again. Some CI agents hand down pipes that do not block.
bool Retry(int descriptor, short event) {
  if (errno == EINTR) return true;
  if (errno != EAGAIN) return false;
  pollfd waiting{descriptor, event, 0};
  poll(&waiting, 1, -1);
  return true;
}

bool WriteFully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && !Retry(descriptor, POLLOUT)) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

void CloseUnlessStandard(int descriptor) {
  if (descriptor > STDERR_FILENO) close(descriptor);
}

}  // namespace

Input::Input(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

Input::Input(Input&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      guessed_encoding_(std::move(other.guessed_encoding_)),
      buffer_(std::move(other.buffer_)),
      begin_(other.begin_),
      end_(other.end_),
      offset_(other.offset_),
      ended_(other.ended_) {}

Input::~Input() { CloseUnlessStandard(descriptor_); }

Input Input::Open(const std::string& path) {
  if (path == "-") return {STDIN_FILENO, "<stdin>"};
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw SystemError("cannot read " + path);
  return {descriptor, path};
}

Input Input::FromDescriptor(int descriptor, std::string name) {
  return {descriptor, std::move(name)};
}

Input Input::FromBytes(std::string bytes, std::string name) {
  Input input(-1, std::move(name));
  input.end_ = bytes.size();
  input.buffer_ = std::move(bytes);
  input.ended_ = true;
  return input;
}

bool Input::Fill() {
  if (ended_) return false;
  StandardOutput().Flush();
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  if (buffer_.size() - end_ < kChunkBytes / 2) buffer_.resize(std::max(kChunkBytes, 2 * end_));
  ssize_t count = 0;
  while ((count = read(descriptor_, buffer_.data() + end_, buffer_.size() - end_)) < 0) {
    if (Retry(descriptor_, POLLIN)) continue;
    ended_ = true;
    throw SystemError("cannot read " + name_);
  }
  end_ += count;
  ended_ = count == 0;
  return !ended_;
}

std::string_view Input::Peek(size_t count) {
  while (end_ - begin_ < count && Fill()) {
  }
  return buffered();
}

std::string Input::Identity() {
  struct stat file {};
  if (fstat(descriptor_, &file) != 0 || !S_ISREG(file.st_mode)) return RandomId();
  // The contents alone will not do, since two runs can give equal values.
  const std::string facts = fmt::format("{} {} {} {}", file.st_ino, file.st_size,
                                        file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  return Hex(StableHash(Peek(4096).substr(0, 4096), StableHash(facts)));
}

Output::Output(int descriptor, std::string name)
    : descriptor_(descriptor), name_(std::move(name)) {}

Output::Output(Output&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)),
      name_(std::move(other.name_)),
      buffer_(std::move(other.buffer_)),
      escaper_(other.escaper_) {}

Output::~Output() { CloseUnlessStandard(descriptor_); }

Output Output::Create(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) throw SystemError("cannot write " + path);
  return {descriptor, path};
}

Output Output::ToDescriptor(int descriptor, std::string name) {
  return {descriptor, std::move(name)};
}

Output Output::ToMemory() { return {-1, "memory"}; }

void Output::FlushIfFull() {
  if (buffer_.size() >= kChunkBytes) Flush();
}

void Output::Flush() {
  if (descriptor_ < 0 || buffer_.empty()) return;
  if (escaper_) buffer_ = escaper_->Escape(buffer_);
  const bool written = WriteFully(descriptor_, buffer_);
  buffer_.clear();
  if (written) return;
  // Nothing may follow a gap, least of all the end of a marker.
  const int cause = errno;
  CloseUnlessStandard(std::exchange(descriptor_, -1));
  errno = cause;
  if (cause == EPIPE) throw ClosedPipe();
  throw OutputError(SystemError("cannot write " + name_));
}

bool Output::IsTerminal() const { return isatty(descriptor_) == 1; }

Output& StandardOutput() {
  static Output output = Output::ToDescriptor(STDOUT_FILENO, "standard output");
  return output;
}

void WriteStandardError(std::string_view bytes) {
  thread_local WorkflowCommandEscaper escaper;
  WriteFully(STDERR_FILENO, escaper.Escape(bytes));
}

std::string ReadAll(Input& input, size_t limit) {
  std::string all;
  do {
    if (all.size() + input.buffered().size() > limit) {
      throw Error("{}: larger than the limit of {} MiB", input.name(), limit >> 20);
    }
    all += input.buffered();
    input.Skip(input.buffered().size());
  } while (input.Fill());
  return all;
}

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace perfstream
