// What the policy said at the baseline's commit.
#pragma once

#include <functional>
#include <string>

#include "policy/policy.h"

namespace perfstream {

// For CheckOptions::policy_at. It asks the git repository that holds the file.
std::function<const Policy*(std::string_view commit)> PolicyHistory(const std::string& policy_file);

}  // namespace perfstream
