// What a revision's build depends on beside its commit, and so when a cached build is stale.
//
// Measuring a stale program gives a wrong verdict, while building again only costs time, so
// doubtful cases build again. Which of the suite's files a build reads cannot be known without
// tracing it, so all of them count. They count only for a build that can find them, because a suite
// often lies at the top of the repository, where every edit would otherwise build the baseline
// again.
#pragma once

#include <string>

#include "harness/suite.h"

namespace perfstream {

// Text that differs whenever the build of `commit` in `repository` might.
std::string BuildInputs(const Version& version, const Suite& suite, const std::string& repository,
                        const std::string& commit);

}  // namespace perfstream
