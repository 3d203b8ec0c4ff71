// Directories that leave nothing behind.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

// Removes read-only folders too, and never follows a link. False if something is left.
bool RemoveTree(const std::string& path);

std::string TemporaryRoot();  // $TMPDIR, or /tmp

// Private to the user, and removed with all that it holds. An owner that wants to know whether
// something is left calls RemoveTree first.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(std::string_view prefix = "perfstream",
                              const std::string& parent = TemporaryRoot());
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() { RemoveTree(path_); }

  const std::string& path() const { return path_; }  // absolute

 private:
  std::string path_;
};

}  // namespace perfstream
