// Directories that leave nothing behind.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

// Removes read-only folders too, and never follows a link. False if something is left.
bool RemoveTree(const std::string& path);

// Private to the user, under $TMPDIR or /tmp, and removed with all that it holds.
class TemporaryDirectory {
 public:
  explicit TemporaryDirectory(std::string_view prefix = "perfstream");
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }  // absolute

 private:
  std::string path_;
};

// From the root, with the links resolved if it exists.
std::string AbsolutePath(const std::string& path);

}  // namespace perfstream
