#include "harness/container.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "harness/stopwatch.h"
#include "process/program.h"
#include "sampler/sampler.h"

namespace perfstream {
namespace {

std::string LimitOption(std::string_view name, decltype(RLIMIT_NOFILE) resource,
                        const char* ceiling) {
  rlimit limit = {};
  getrlimit(resource, &limit);
  // Podman refuses more than the kernel could give.
  const auto most =
      static_cast<rlim_t>(ParseInteger(ReadFileIfAny(ceiling).value_or("")).value_or(32768));
  return fmt::format("--ulimit={}={}:{}", name, std::min(limit.rlim_cur, most),
                     std::min(limit.rlim_max, most));
}

// Unlike --volume, this takes any path, since its value is a row of CSV.
std::string MountOption(const std::string& source, const std::string& target,
                        bool writable = false) {
  return fmt::format(R"(--mount=type=bind,"source={}","target={}"{})",
                     ReplaceAll(source, "\"", "\"\""), ReplaceAll(target, "\"", "\"\""),
                     writable ? "" : ",readonly");
}

std::string FindEngine(const std::string& chosen) {
  for (const std::string& name :
       chosen.empty() ? std::vector<std::string>{"podman", "docker"} : std::vector{chosen}) {
    if (const std::optional<std::string> found = FindProgram(name)) return *found;
  }
  throw Failure(fmt::format("an image needs {}, which is not installed",
                            chosen.empty() ? "podman or docker" : chosen));
}

}  // namespace

std::string HostRecorder() { return RecorderProgram(ProgramDirectory() + "/.."); }

Container::Container(const std::string& engine) : engine_(FindEngine(engine)) {}

Container::~Container() {
  if (!name_.empty()) Capture({engine_, "rm", "--force", name_});
}

bool Container::Find(const std::string& image) {
  const Captured found = Capture({engine_, "image", "inspect", "--format={{.Id}}", "--", image});
  std::string_view id = Trim(found.output);
  Consume(id, "sha256:");
  digest_ = fmt::format("sha256:{}", id);
  return found.status == 0;
}

std::vector<std::string> Container::Launcher(const std::string& scratch,
                                             const std::set<std::string>& shown,
                                             const std::vector<std::string>& options) {
  name_ = "perfstream-" + RandomId();
  // The files that the container writes must belong to the user. Podman and a rootless Docker map
  // their root to that user.
  const bool as_root =
      getuid() == 0 || engine_.ends_with("podman") ||
      Capture({engine_, "info", "--format={{.SecurityOptions}}"}).output.find("rootless") !=
          std::string::npos;
  const std::string user = as_root ? "0:0" : fmt::format("{}:{}", getuid(), getgid());
  std::vector<std::string> words = {engine_, "run", "--rm", "--interactive"};
  words.insert(words.end(), {"--name=" + name_, "--user=" + user, "--security-opt=label=disable",
                             "--entrypoint=/perfstream-stopwatch", "--log-driver=none",
                             MountOption(Stopwatch::Program(), "/perfstream-stopwatch"),
                             MountOption(HostRecorder(), kRecorderInContainer),
                             MountOption(scratch, scratch, true)});
  for (const std::string& folder : shown) words.push_back(MountOption(folder, folder));
  if (!as_root) {
    // The image knows nothing of this user, whose home would be the root folder.
    MakeDirectories(scratch + "/home");
    words.push_back("--env=HOME=" + scratch + "/home");
  }
  // It gets the limits and the network that the versions on the host have, for a fair comparison.
  words.insert(words.end(), {LimitOption("nofile", RLIMIT_NOFILE, "/proc/sys/fs/nr_open"),
                             LimitOption("nproc", RLIMIT_NPROC, "/proc/sys/kernel/pid_max")});
  if (std::ranges::none_of(options, [](auto& option) { return option.starts_with("--net"); })) {
    words.emplace_back("--network=host");
  }
  words.insert(words.end(), options.begin(), options.end());
  words.push_back(digest_);
  return words;
}

}  // namespace perfstream
