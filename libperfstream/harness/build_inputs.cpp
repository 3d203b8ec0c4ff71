#include "harness/build_inputs.h"

#include <sys/stat.h>

#include <cstdint>
#include <set>
#include <vector>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "harness/checkout.h"
#include "process/git.h"
#include "process/scratch.h"
#include "subunit/packet.h"

namespace perfstream {
namespace {

// A larger file is known by its size and time.
constexpr off_t kLargestRead = off_t{16} << 20;

// The files that git does not ignore. Where it knows of none, all files.
std::set<std::string> EntriesOf(const std::string& directory) {
  const std::string listing =
      Repository(directory).Ask({"ls-files", "-z", "--cached", "--others", "--exclude-standard"});
  std::set<std::string> names;
  for (const std::string_view name : Split(listing, '\0')) {
    if (!name.empty()) names.emplace(name);
  }
  if (!names.empty()) return names;
  const std::vector<std::string> all = ListDirectory(directory);
  return {all.begin(), all.end()};
}

class Fingerprint {
 public:
  // The suite's own file is left out, since what it says about the build counts already.
  explicit Fingerprint(const Suite& suite)
      : suite_file_(suite.file),
        own_directories_{AbsolutePath(CheckoutCache()),
                         AbsolutePath(TemporaryRoot()) + "/perfstream-"} {
    for (const std::string& name : EntriesOf(suite.directory)) Add(suite.directory + "/" + name);
  }

  std::string text() const { return Hex(hash_); }

 private:
  void Add(const std::string& path) {
    if (path == suite_file_ || path.ends_with("/.git")) return;
    if (path.starts_with(own_directories_[0]) || path.starts_with(own_directories_[1])) return;
    struct stat status = {};
    if (lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) {
      for (const std::string& name : ListDirectory(path)) Add(AbsolutePath(path) + "/" + name);
    } else if (stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      const std::string contents = status.st_size > kLargestRead
                                       ? fmt::format("{} {}", status.st_size, status.st_mtime)
                                       : ReadFileIfAny(path).value_or("");
      // Results are often saved beside the suite, and the file for this run's is still empty.
      if (contents.empty() || contents.starts_with(subunit::kSignature)) return;
      hash_ = StableHash(contents, StableHash(path, hash_));
    }
  }

  std::string suite_file_;
  std::vector<std::string> own_directories_;
  uint64_t hash_ = 0;
};

bool CanFindSuite(const std::string& recipe, const Suite& suite, const std::string& repository,
                  const std::string& commit) {
  if (recipe.find("SUITE_DIR") != std::string::npos) return true;
  if (suite.file.empty()) return false;
  // A Makefile or a script of the revision's may use the variable.
  return recipe.find(suite.directory + "/") != std::string::npos ||
         Repository(repository)
             .Try({"grep", "--quiet", "-IF", "SUITE_DIR", commit, "--", ":/",
                   ":(top,exclude)*.toml", ":(top,exclude)*.md"});
}

}  // namespace

std::string BuildInputs(const Version& version, const Suite& suite, const std::string& repository,
                        const std::string& commit) {
  std::string recipe = version.build.script;
  for (const std::string& word : version.build.words) recipe += '\0' + word;
  for (const auto& [name, value] : version.env) recipe += '\0' + name + '=' + value;
  // The values of the environment's variables that it names, such as $CFLAGS, count too.
  const std::string expanded = Expand(recipe, {{"SUITE_DIR", suite.directory}, {"PWD", ""}}, "*");
  std::string inputs = expanded == recipe ? recipe : recipe + '\0' + expanded;
  if (!version.build.empty() && CanFindSuite(inputs, suite, repository, commit)) {
    inputs += '\0' + Fingerprint(suite).text();
  }
  return inputs;
}

}  // namespace perfstream
