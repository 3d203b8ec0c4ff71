#include "process/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "base/error.h"
#include "base/io.h"

namespace perfstream {
namespace {

bool RemoveAt(int parent, const char* name) {
  struct stat status = {};
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return errno == ENOENT;
  if (!S_ISDIR(status.st_mode)) return unlinkat(parent, name, 0) == 0;

  if ((status.st_mode & S_IRWXU) != S_IRWXU) fchmodat(parent, name, S_IRWXU, 0);
  const int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (DIR* folder = descriptor < 0 ? nullptr : fdopendir(descriptor)) {
    while (const dirent* entry = readdir(folder)) {
      const std::string_view inner = entry->d_name;
      if (inner != "." && inner != "..") RemoveAt(descriptor, entry->d_name);
    }
    closedir(folder);
  }
  return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

}  // namespace

bool RemoveTree(const std::string& path) { return RemoveAt(AT_FDCWD, path.c_str()); }

TemporaryDirectory::TemporaryDirectory(std::string_view prefix) {
  const std::string chosen = Environment("TMPDIR");
  const std::string parent = AbsolutePath(chosen.empty() ? "/tmp" : chosen);
  path_ = fmt::format("{}/{}-XXXXXX", parent, prefix);
  if (mkdtemp(path_.data()) == nullptr) throw SystemError("cannot make a directory in " + parent);
}

TemporaryDirectory::~TemporaryDirectory() {
  if (!RemoveTree(path_)) Warn("cannot remove " + path_);
}

std::string AbsolutePath(const std::string& path) {
  std::array<char, PATH_MAX> buffer = {};
  if (realpath(path.c_str(), buffer.data()) != nullptr) return buffer.data();
  if (path.starts_with('/')) return path;
  if (getcwd(buffer.data(), buffer.size()) == nullptr) {
    throw SystemError("cannot find the current directory");
  }
  return fmt::format("{}/{}", buffer.data(), path);
}

}  // namespace perfstream
