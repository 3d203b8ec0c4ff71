// A version that is ready to run commands: built, or started in its container.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/doubt.h"
#include "base/progress.h"
#include "harness/container.h"
#include "harness/profiler.h"
#include "harness/stopwatch.h"
#include "harness/suite.h"
#include "process/scratch.h"

namespace perfstream {

class PreparedVersion {
 public:
  // Throws at a revision that does not exist, and does nothing slow.
  PreparedVersion(const Suite& suite, Version config, const Labels& machine, Doubts& doubts);

  void Start(Progress& progress);  // Throws Failure.

  const Version& config() const { return config_; }
  const Suite& suite() const { return suite_; }
  const Labels& labels() const { return labels_; }
  // Has the same path inside the container.
  const std::string& scratch() const { return scratch_.path(); }
  std::string NewDirectory();

  // A spec with the version's own variables and PATH, but not yet its `env`.
  ProcessSpec BaseSpec() const;
  // Runs commands where the version is, which may be a container.
  Stopwatch& stopwatch() { return *stopwatch_; }
  // Makes a fresh copy of the source at `top`, and returns the spec that builds it there.
  ProcessSpec FreshBuild(const std::string& top);
  Profiler& profiler() { return profiler_; }
  // For untimed work that needs the host's programs. Its daemons last as long as the version.
  void RunOnHost(ProcessSpec spec);

 private:
  void CheckOut(const std::string& source, const std::string& commit, const std::string& top);
  void Build(Progress& progress);
  Variables BuildVariables() const;
  void FindImage(Progress& progress);
  void FindPath();

  const Suite& suite_;
  Version config_;
  std::string directory_;
  std::string source_;  // the directory before any checkout
  std::string commit_;
  std::string path_;
  Labels labels_;
  size_t directories_ = 0;
  // Destroyed last to first: the commands end before their container and their files go.
  std::optional<TemporaryDirectory> own_checkout_;
  TemporaryDirectory scratch_;
  std::unique_ptr<Stopwatch> host_stopwatch_;
  std::unique_ptr<Container> container_;
  std::unique_ptr<Stopwatch> stopwatch_;
  Profiler profiler_{*this};
};

// Sets each in turn, so that a value may use those before it.
void AddEnv(const std::vector<Label>& env, Variables& variables, bool forgiving = false);

}  // namespace perfstream
