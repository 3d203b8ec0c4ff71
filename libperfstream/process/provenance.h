// The labels that say which code ran on which machine. See perfstream-label(1).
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

// host, cpu, cores, memory, os, arch and kernel: stable facts only. A throw-away runner's host is
// named after its hardware, and its own name becomes `runner`.
std::vector<Label> HostLabels();

}  // namespace perfstream
