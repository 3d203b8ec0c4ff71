#include "cli/progress_line.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/io.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/command.h"

namespace perfstream {
namespace {

constexpr double kTerminalSeconds = 0.1;
constexpr double kLogSeconds = 5;
constexpr size_t kOutputLines = 10;
constexpr size_t kOutputColumns = 200;

}  // namespace

ProgressLine::ProgressLine() {
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && Environment("TERM") != "dumb") {
    width_ = size.ws_col >= 20 ? size.ws_col : 80;
  }
}

bool ProgressLine::Due() const { return MonotonicNow() >= next_; }

void ProgressLine::Show(const std::string& status) {
  next_ = MonotonicNow() + (width_ > 0 ? kTerminalSeconds : kLogSeconds);
  if (width_ == 0) return PrintMessage(status);
  WriteStandardError("\r" + Abbreviate(Printable(status), width_ - 1) + "\x1b[K");
  shown_ = true;
}

void ProgressLine::Log(const std::string& message, const std::string& output) {
  Clear();
  PrintMessage(message);
  const std::vector<std::string_view> lines = Split(Trim(output), '\n');
  for (size_t i = lines.size() - std::min(lines.size(), kOutputLines); i < lines.size(); ++i) {
    WriteStandardError("  | " + Abbreviate(Printable(lines[i]), kOutputColumns) + "\n");
  }
}

void ProgressLine::Clear() {
  if (!shown_) return;
  WriteStandardError("\r\x1b[K");
  shown_ = false;
  next_ = 0;
}

}  // namespace perfstream
