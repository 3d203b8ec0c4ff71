// How the commit that a job has checked out relates to what the job was started for.
//
// The checkout is believed before the variables, since a job may check out anything. The worst
// mistake is to give unmerged code the main branch's name, because it then becomes the baseline. So
// a branch that git cannot confirm is left out.
#pragma once

#include <string>

#include "base/doubt.h"
#include "ci/job.h"
#include "process/git.h"

namespace perfstream {

// Returns the job with the commit, branch and request that are true of the checkout's `head`.
CiJob AsCheckedOut(CiJob job, const Repository& git, const std::string& head, bool dirty,
                   Doubts& doubts);

}  // namespace perfstream
