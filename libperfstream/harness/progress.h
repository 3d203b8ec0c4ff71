// On standard error: one changing line on a terminal, and occasional plain ones in a log.
#pragma once

#include <string>

namespace perfstream {

class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Clear(); }

  bool Due() const;  // for another Show
  void Show(const std::string& status);
  // A message that stays, and the last lines of `output`.
  void Note(const std::string& message, const std::string& output = "");
  void Clear();

 private:
  size_t width_ = 0;  // 0 unless it is a terminal
  double next_ = 0;
  bool shown_ = false;
};

}  // namespace perfstream
