// Where the pull or merge request that a CI job belongs to can be reached.
#pragma once

#include <optional>
#include <string>

namespace perfstream {

enum class Forge { kGitHub, kGitLab };

// Whatever is not known is empty.
struct PullRequestAddress {
  std::optional<Forge> forge;
  std::string api_url;
  std::string repo;  // OWNER/NAME, or on GitLab also a project's number
  std::string pr;
  bool from_fork = false;
  // GitLab may be installed under a path, which is then the start of `repo`.
  bool root_is_guessed = false;
};

PullRequestAddress CurrentPullRequest();

}  // namespace perfstream
