// Progress on standard error: one changing line on a terminal, and occasional plain ones in a log.
#pragma once

#include <string>

#include "base/progress.h"

namespace perfstream {

class ProgressLine final : public Progress {
 public:
  ProgressLine();
  ~ProgressLine() override { Clear(); }

  using Progress::Log;
  bool Due() const override;
  void Show(const std::string& status, std::optional<double> done) override;
  void Log(const std::string& message, const std::string& output) override;
  void Clear() override;

 private:
  size_t width_ = 0;  // 0 unless it is a terminal
  double next_ = 0;
  bool shown_ = false;
};

}  // namespace perfstream
