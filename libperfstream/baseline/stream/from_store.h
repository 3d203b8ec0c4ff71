// Where the gate's baseline comes from, beside a file.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/result.h"
#include "policy/policy.h"

namespace perfstream {

struct StoreRequest {
  std::string db;  // empty for $PERFSTREAM_DB
  std::string policy_file;
  std::string against;
};

// Asks perfstream-history, so that the gate need not load the database libraries.
std::vector<Result> BaselineFromStore(const std::vector<Result>& candidates,
                                      const StoreRequest& request);

// For CheckOptions::policy_at: asks the git repository that holds the file.
std::function<const Policy*(std::string_view commit)> PolicyHistory(const std::string& policy_file);

}  // namespace perfstream
