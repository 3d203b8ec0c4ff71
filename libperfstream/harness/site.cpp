#include "harness/site.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "harness/checkout.h"
#include "process/program.h"
#include "process/provenance.h"

namespace perfstream {
namespace {

bool HasChanges(const std::string& repository) {
  const auto status = Git(repository, {"--no-optional-locks", "status", "--porcelain", "-uno"});
  return !status.value_or("").empty();
}

std::vector<Label> DirectoryLabels(const std::string& directory) {
  if (!Git(directory, {"rev-parse", "--verify", "HEAD"})) return {};
  // What git ignores, such as an old release unpacked there, may be from any commit.
  if (Git(directory, {"check-ignore", "."})) return {};
  std::vector<Label> labels = CommitLabels(directory, "HEAD");
  if (HasChanges(directory)) labels.push_back({std::string(label::kDirty), "true"});
  return labels;
}

// All that a build may depend on, beside its commit.
std::string RecipeOf(const Version& version, const Suite& suite) {
  std::string recipe = version.build.script;
  for (const std::string& word : version.build.words) recipe += '\0' + word;
  for (const auto& [name, value] : version.env) {
    recipe += '\0' + name + '=' + value;
  }
  return recipe.find("SUITE_DIR") == std::string::npos ? recipe : recipe + '\0' + suite.directory;
}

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

std::string FindEngine(const std::string& chosen) {
  for (const std::string& name :
       chosen.empty() ? std::vector<std::string>{"podman", "docker"} : std::vector{chosen}) {
    if (const std::optional<std::string> found = FindProgram(name)) return *found;
  }
  throw Failure(fmt::format("an image needs {}, which is not installed",
                            chosen.empty() ? "podman or docker" : chosen));
}

}  // namespace

// One for all of a version's runs, so that none of them includes its start.
class Site::Container {
 public:
  explicit Container(const std::string& engine) : engine_(FindEngine(engine)) {}
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container() {
    if (!name_.empty()) Capture({engine_, "rm", "--force", name_});
  }

  const std::string& engine() const { return engine_; }
  const std::string& digest() const { return digest_; }

  bool Find(const std::string& image) {
    const Captured found = Capture({engine_, "image", "inspect", "--format={{.Id}}", "--", image});
    std::string_view id = Trim(found.output);
    Consume(id, "sha256:");
    digest_ = fmt::format("sha256:{}", id);
    return found.status == 0;
  }

  // By digest, since a name may move meanwhile.
  std::vector<std::string> Launcher(const std::string& scratch, const std::set<std::string>& shown,
                                    const std::vector<std::string>& options) {
    name_ = "perfstream-" + RandomId();
    // Either way, the files that it writes are ours. Podman maps its root to us.
    const std::string user =
        engine_.ends_with("podman") ? "0:0" : fmt::format("{}:{}", getuid(), getgid());
    std::vector<std::string> words = {engine_, "run", "--rm", "--interactive"};
    words.insert(words.end(),
                 {"--name=" + name_, "--user=" + user, "--security-opt=label=disable",
                  "--entrypoint=/perfstream-stopwatch", "--log-driver=none",
                  fmt::format("--volume={}:/perfstream-stopwatch:ro", Stopwatch::Program()),
                  fmt::format("--volume={0}:{0}", scratch)});
    for (const std::string& folder : shown)
      words.push_back(fmt::format("--volume={0}:{0}:ro", folder));
    // The same limits and network as the versions on the host have.
    words.insert(words.end(), {LimitOption("nofile", RLIMIT_NOFILE, "/proc/sys/fs/nr_open"),
                               LimitOption("nproc", RLIMIT_NPROC, "/proc/sys/kernel/pid_max")});
    if (std::ranges::none_of(options, [](auto& option) { return option.starts_with("--net"); })) {
      words.emplace_back("--network=host");
    }
    words.insert(words.end(), options.begin(), options.end());
    words.push_back(digest_);
    return words;
  }

 private:
  std::string engine_;
  std::string digest_;
  std::string name_;
};

Site::Site(const Suite& suite, Version version, const Labels& machine)
    : suite_(suite),
      version_(std::move(version)),
      directory_(version_.directory.empty() ? suite.directory : version_.directory),
      labels_(machine.With(label::kVersion, version_.name).With("image", version_.image)) {
  if (!version_.revision.empty()) {
    commit_ = ResolveCommit(directory_, version_.revision);
    labels_ = labels_.With(CommitLabels(directory_, commit_));
    if (version_.revision == "HEAD" && HasChanges(directory_)) {
      Warn("HEAD is measured without the changes that are not committed");
    }
  } else if (!version_.directory.empty() && version_.image.empty()) {
    labels_ = labels_.With(DirectoryLabels(directory_));
  }
}

Site::~Site() = default;

void Site::Start(Progress& progress) {
  if (!IsDirectory(directory_)) throw Failure("there is no directory " + directory_);
  std::vector<std::string> launcher = {Stopwatch::Program()};
  if (!version_.image.empty()) {
    FindImage(progress);
    launcher =
        container_->Launcher(scratch(), {suite_.directory, directory_}, version_.engine_options);
  } else if (!commit_.empty()) {
    const std::string repository = directory_;
    directory_ =
        CachedCheckout(repository, commit_, RecipeOf(version_, suite_), [&](const auto& top) {
          directory_ = top;
          Build(progress);
        });
  } else {
    Build(progress);
  }
  FindPath();
  stopwatch_ = std::make_unique<Stopwatch>(launcher, scratch() + "/stopwatch.log");
}

void Site::Build(Progress& progress) {
  if (version_.build.empty()) return;
  progress.Note(version_.name.empty() ? "building" : "building " + version_.name);
  Variables variables = BlankJob().variables;
  // Versions of any name share a revision's checkout.
  if (!commit_.empty()) variables.erase("VERSION_NAME");
  AddEnv(version_.env, variables, true);
  if (container_) {
    variables["IMAGE"] = version_.image;
    variables["ENGINE"] = container_->engine();
  }
  RunChore(version_.build, {"the build", variables, directory_, scratch() + "/build.log"});
}

void Site::FindImage(Progress& progress) {
  container_ = std::make_unique<Container>(version_.engine);
  if (!container_->Find(version_.image)) {
    Build(progress);
    if (version_.build.empty()) {
      progress.Note("pulling " + version_.image);
      RunChore({{container_->engine(), "pull", "--", version_.image}},
               {.what = "the pull", .log = scratch() + "/build.log"});
    }
    if (!container_->Find(version_.image)) throw Failure("there is no image " + version_.image);
  }
  labels_ = labels_.With("image_digest", container_->digest());
}

// Were a folder missing, every version would quietly measure the system's own program.
void Site::FindPath() {
  for (const std::string& entry : version_.path) {
    std::string folder = Expand(entry, BlankJob().variables);
    if (!folder.starts_with('/')) folder = directory_ + "/" + folder;
    if (!container_ && !IsDirectory(folder)) throw Failure("'path' has no directory " + folder);
    path_ += folder + ":";
  }
}

std::string Site::NewDirectory() {
  std::string path = fmt::format("{}/{:06}", scratch(), ++directories_);
  MakeDirectories(path);
  return path;
}

Job Site::BlankJob() const {
  return {.variables = {{"SUITE_DIR", suite_.directory},
                        {"VERSION_DIR", directory_},
                        {"VERSION_NAME", version_.name}},
          .path_before = path_,
          .path_after = container_ ? "" : ":" + ProgramDirectory()};
}

void AddEnv(const std::vector<Label>& env, Variables& variables, bool forgiving) {
  for (const auto& [name, value] : env) {
    std::string expanded = Expand(value, variables, forgiving ? "*" : name);
    variables[name] = std::move(expanded);
  }
}

}  // namespace perfstream
