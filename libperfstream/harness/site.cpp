#include "harness/site.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "ci/code_labels.h"
#include "harness/checkout.h"
#include "process/program.h"

namespace perfstream {
namespace {

std::vector<Label> DirectoryLabels(const Repository& git) {
  if (git.Find("HEAD").empty()) return {};
  // What git ignores, such as an old release unpacked there, may be from any commit.
  if (git.Try({"check-ignore", "."})) return {};
  std::vector<Label> labels = CommitLabels(git, "HEAD");
  if (git.HasChanges()) labels.push_back({std::string(label::kDirty), "true"});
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

}  // namespace

Site::Site(const Suite& suite, Version version, const Labels& machine)
    : suite_(suite),
      version_(std::move(version)),
      directory_(version_.directory.empty() ? suite.directory : version_.directory),
      labels_(machine.With(label::kVersion, version_.name).With("image", version_.image)) {
  const Repository git(directory_);
  if (!version_.revision.empty()) {
    commit_ = git.Require(version_.revision);
    labels_ = labels_.With(CommitLabels(git, commit_));
    if (version_.revision == "HEAD" && git.HasChanges()) {
      Warn("HEAD is measured without the changes that are not committed");
    }
  } else if (!version_.directory.empty() && version_.image.empty()) {
    labels_ = labels_.With(DirectoryLabels(git));
  }
}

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
