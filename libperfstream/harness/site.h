// A version that is ready to run commands: built, or started in its container.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/container.h"
#include "harness/progress.h"
#include "harness/stopwatch.h"
#include "harness/suite.h"
#include "process/scratch.h"

namespace perfstream {

class Site {
 public:
  // Throws at a revision that does not exist, and does nothing slow.
  Site(const Suite& suite, Version version, const Labels& machine);

  void Start(Progress& progress);  // Throws Failure.

  const Version& version() const { return version_; }
  const Suite& suite() const { return suite_; }
  const Labels& labels() const { return labels_; }
  // Has the same path inside the container.
  const std::string& scratch() const { return scratch_.path(); }
  std::string NewDirectory();

  // A job with the version's own variables and PATH, but not yet its `env`.
  Job BlankJob() const;
  Timing Time(const Job& job) { return stopwatch_->Time(job); }

 private:
  void Build(Progress& progress);
  void FindImage(Progress& progress);
  void FindPath();

  const Suite& suite_;
  Version version_;
  std::string directory_;
  std::string commit_;
  std::string path_;
  Labels labels_;
  size_t directories_ = 0;
  // Destroyed last to first: the commands end before their container and their files go.
  TemporaryDirectory scratch_;
  std::unique_ptr<Container> container_;
  std::unique_ptr<Stopwatch> stopwatch_;
};

// Sets each in turn, so that a value may use those before it.
void AddEnv(const std::vector<Label>& env, Variables& variables, bool forgiving = false);

}  // namespace perfstream
