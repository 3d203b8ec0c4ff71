#include "harness/checkout.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <optional>

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "process/interrupt.h"
#include "process/scratch.h"

namespace perfstream {
namespace {

constexpr double kKeepSeconds = 14 * 24 * 3600;
constexpr std::string_view kStamp = ".built";

// Shards on one machine build each revision once between them.
class Lock {
 public:
  explicit Lock(const std::string& path)
      : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) throw SystemError("cannot create " + path);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { close(descriptor_); }

  // A file system without locks counts as free.
  bool TryToTake() const { return flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EAGAIN; }

 private:
  int descriptor_;
};

void RemoveUnused(const std::string& cache) {
  for (const std::string& name : ListDirectory(cache, kStamp)) {
    const std::string top = cache + "/" + name;
    const std::string stamp = top + std::string(kStamp);
    struct stat status = {};
    if (stat(stamp.c_str(), &status) != 0 || Now() - status.st_mtime < kKeepSeconds) continue;
    if (const Lock lock(top + ".lock"); lock.TryToTake()) {
      for (const std::string& path : {stamp, top, top + ".lock"}) RemoveTree(path);
    }
  }
}

}  // namespace

// It makes a clone, because a git worktree would leave a record in the user's repository. Git's
// variables are unset, because a hook's GIT_DIR would lead back there. A shallow clone shares no
// objects unless it is told to. Changes are staged in the clone, so the user's index is left alone.
Invocation CheckoutScript() {
  return Invocation::OfScript(R"sh(
  common=$(cd "$SOURCE" && cd "$(git rev-parse --git-common-dir)" && pwd)
  unset $(git rev-parse --local-env-vars)
  git clone --quiet --shared --no-checkout "$common" "$TOP"
  echo "$common/objects" >> "$TOP/.git/objects/info/alternates"
  if [ -f "$common/shallow" ]; then cp "$common/shallow" "$TOP/.git/"; fi
  if url=$(git -C "$common" config remote.origin.url); then
    git -C "$TOP" config remote.origin.url "$url"
  fi
  git -C "$TOP" checkout --quiet --detach "$COMMIT"
  [ -n "$CHANGES" ] || exit 0
  work=$(git -C "$SOURCE" rev-parse --show-toplevel)
  mkdir -p "$TOP/.git/info"
  if [ -f "$common/info/exclude" ]; then cp "$common/info/exclude" "$TOP/.git/info/"; fi
  tree=$(cd "$work" && export GIT_DIR="$TOP/.git" GIT_WORK_TREE="$work" GIT_INDEX_FILE="$TOP/.git/copy" &&
    git read-tree HEAD && git add --all && git write-tree)
  git -C "$TOP" read-tree -u --reset "$tree"
)sh");
}

std::string CheckoutCache() { return UserDirectory("XDG_CACHE_HOME", ".cache") + "/checkouts"; }

std::string CachedCheckout(const std::string& commit, const std::string& inputs,
                           double stale_before,
                           const std::function<void(const std::string& top)>& build) {
  const std::string cache = CheckoutCache();
  MakeDirectories(cache);
  std::string top = fmt::format("{}/{:.16}-{}", cache, commit, Hex(StableHash(inputs)));
  const std::string stamp = top + std::string(kStamp);
  const Lock lock(top + ".lock");
  while (!lock.TryToTake()) Sleep(0.1);

  // The stamp holds the time of the build, and its own time is that of the last use.
  std::optional<std::string> built = ReadFileIfAny(stamp);
  if (!built || !IsDirectory(top) || ParseNumber(*built).value_or(0) < stale_before) {
    RemoveUnused(cache);
    RemoveTree(stamp);
    RemoveTree(top);
    try {
      build(top);
    } catch (...) {
      RemoveTree(top);
      throw;
    }
    built = FormatExact(Now());
  }
  WriteFile(stamp, *built);
  return top;
}

}  // namespace perfstream
