// The labels that say which code was measured. See perfstream-label(1).
#pragma once

#include <string>
#include <vector>

#include "model/labels.h"
#include "process/git.h"

namespace perfstream {

// Of the checkout in the current directory and the CI job around it. Throws if neither names a
// commit.
std::vector<Label> GitLabels();

// commit, commit_time and commit_depth of one revision. Throws if there is none of that name.
std::vector<Label> CommitLabels(const Repository& git, const std::string& revision);

}  // namespace perfstream
