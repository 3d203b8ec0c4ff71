// The pull or merge request to comment on, from the options and the CI job around the program.
#pragma once

#include <optional>
#include <string>

namespace perfstream {

enum class Forge { kGitHub, kGitLab };

// Whatever is not known is empty.
struct Place {
  std::optional<Forge> forge;
  std::string api_url;
  std::string repo;  // OWNER/NAME, or on GitLab also a project's number
  std::string pr;
  bool from_fork = false;
};

// Completes what was `given` from the environment of GitHub Actions, GitLab CI or Jenkins. Where
// nothing else names the pull request, `labelled_pr` does. Throws if a part is missing or
// malformed.
Place FindPlace(Place given, const std::string& labelled_pr);

// "GITHUB_TOKEN" or "GITLAB_TOKEN".
const char* TokenVariable(Forge forge);

}  // namespace perfstream
