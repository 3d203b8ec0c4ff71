// The pull or merge request to comment on, from the options and the CI job around the program.
#pragma once

#include <string>

#include "ci/request.h"

namespace perfstream {

// Completes what was `given` from the environment of GitHub Actions, GitLab CI or Jenkins. Where
// nothing else names the pull request, `labelled_pr` does. Throws if a part is missing or
// malformed.
PullRequestAddress CompleteAddress(PullRequestAddress given, const std::string& labelled_pr);

// "GITHUB_TOKEN" or "GITLAB_TOKEN".
const char* TokenVariable(Forge forge);

// Where the address of a GitLab is a guess, asks the host where it is. No token is sent.
PullRequestAddress WithRootFound(PullRequestAddress address);

}  // namespace perfstream
