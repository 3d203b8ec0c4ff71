// Buffered bytes in and out. Every failure throws an Error that names the file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/workflow_commands.h"

namespace perfstream {

class Input {
 public:
  static Input Open(const std::string& path);                     // "-" is standard input
  static Input FromDescriptor(int descriptor, std::string name);  // takes it over
  static Input FromBytes(std::string bytes, std::string name);
  Input(Input&& other) noexcept;
  ~Input();

  const std::string& name() const { return name_; }

  // What has been read and not yet skipped. Valid until the next Fill or Peek.
  std::string_view buffered() const { return {buffer_.data() + begin_, end_ - begin_}; }
  // Waits for more bytes; false at the end. Flushes standard output first, so that results flow.
  bool Fill();
  // At least `count` bytes, unless the input ends sooner.
  std::string_view Peek(size_t count);
  void Skip(size_t count) {
    begin_ += count;
    offset_ += count;
  }
  size_t offset() const { return offset_; }

  // The same for an unchanged file each time it is read, and new for each pipe.
  std::string Identity();

  // Set by a LineReader that met text which is not UTF-8, for the program to tell its user.
  const std::string& guessed_encoding() const { return guessed_encoding_; }
  void set_guessed_encoding(std::string name) { guessed_encoding_ = std::move(name); }

 private:
  Input(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
  std::string guessed_encoding_;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
  size_t offset_ = 0;
  bool ended_ = false;
};

// Does not flush when destroyed, because that could not report a full disk.
class Output {
 public:
  static Output Create(const std::string& path);
  static Output ToDescriptor(int descriptor, std::string name);  // takes it over
  static Output ToMemory();                                      // read it with buffer()
  Output(Output&& other) noexcept;
  ~Output();

  void Write(std::string_view bytes) {
    buffer_ += bytes;
    FlushIfFull();
  }
  // For encoders that append in place; call FlushIfFull afterwards.
  std::string& buffer() { return buffer_; }
  void FlushIfFull();
  void Flush();
  bool IsTerminal() const;
  // Declares that all it gets is text, which a CI log may show.
  void EscapeWorkflowCommands() { escaper_.emplace(); }
  void KeepBytes() { escaper_.reset(); }  // Takes that back.

 private:
  Output(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
  std::string buffer_;
  std::optional<WorkflowCommandEscaper> escaper_;
};

Output& StandardOutput();

// Escapes workflow commands. Ignores failure: there is nowhere left to report it.
void WriteStandardError(std::string_view bytes);

constexpr size_t kMaxFileBytes = size_t{1} << 30;

// All that is left, up to `limit` bytes.
std::string ReadAll(Input& input, size_t limit = kMaxFileBytes);

// Empty if it is not set.
std::string Environment(const char* name);

}  // namespace perfstream
