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
constexpr size_t kColumnsPerBarCell = 6;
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

void ProgressLine::Show(const std::string& status, std::optional<double> done) {
  next_ = MonotonicNow() + (width_ > 0 ? kTerminalSeconds : kLogSeconds);
  if (width_ == 0) return PrintMessage(status);
  std::string bar;
  for (size_t cell = 0; done && cell < width_ / kColumnsPerBarCell; ++cell) {
    bar +=
        static_cast<double>((cell + 1) * kColumnsPerBarCell) <= *done * static_cast<double>(width_)
            ? "█"
            : "░";
  }
  if (done) bar += ' ';
  WriteStandardError("\r" + bar + Abbreviate(Printable(status), width_ - 1 - DisplayWidth(bar)) +
                     "\x1b[K");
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
