// Which of a store's results are wanted.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "model/machine.h"
#include "model/repository.h"

namespace perfstream {

// Matches this value alone, although a query's values are globs.
inline Label Exactly(std::string_view key, std::string_view value) {
  return {std::string(key), GlobEscape(value)};
}

// A result must pass every member. The defaults pass everything.
struct HistoryQuery {
  enum class PullRequests { kAlso, kNone, kOnly, kNewestPush };
  enum class Commit { kEither, kWith, kWithout };

  std::vector<std::string> tests;  // globs
  std::vector<Label> labels;       // as in a Selection
  std::string run;                 // also its repetitions, RUN.1 and so on
  // Newest first. This order then replaces the store's own.
  std::vector<std::string> commits;
  std::optional<double> since;  // measured at or after
  std::optional<double> until;  // measured before
  PullRequests pull_requests = PullRequests::kAlso;
  Commit commit = Commit::kEither;
  // Unless empty, only these repositories, as `repository` names them. Results without the label
  // always pass.
  std::vector<std::string> repositories;

  // Which results share a count for `last`, and which share the numbers of pull requests. An empty
  // `match` counts all machines together.
  MachineRule machine;
  RepositoryRule repository;
  // Unless 0, only so many of the latest commits of each repository's suites on each machine.
  // Results without a commit are counted apart, by their times.
  int64_t last = 0;

  // It selects nothing: without it, results come back without their profiles.
  bool with_profiles = false;
};

}  // namespace perfstream
