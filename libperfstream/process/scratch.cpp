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
#include "base/files.h"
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

std::string TemporaryRoot() {
  const std::string chosen = Environment("TMPDIR");
  return chosen.empty() ? "/tmp" : chosen;
}

TemporaryDirectory::TemporaryDirectory(std::string_view prefix, const std::string& parent)
    : path_(fmt::format("{}/{}-XXXXXX", AbsolutePath(parent), prefix)) {
  if (mkdtemp(path_.data()) == nullptr) throw SystemError("cannot make a directory in " + parent);
}

}  // namespace perfstream
