// The gate: gives every metric of a run its verdict.
#pragma once

#include <functional>
#include <vector>

#include "model/result.h"
#include "policy/policy.h"

namespace perfstream {

struct CheckOptions {
  Policy policy;
  bool allow_no_baseline = false;
  // The policy as it stood at a commit, where that can be found. What it accepted then is spent.
  std::function<const Policy*(std::string_view commit)> policy_at;
};

// Both sides come from a Merger. Without `baseline`, the candidates whose role is kBaseline serve.
// Baselines whose role is kHistory give the noise, oldest first; those whose role is kReference
// show slow creep. Returns the candidates with new verdicts, then any missing tests. If nothing
// could be compared, it adds an error test.
std::vector<Result> Check(std::vector<Result> candidates, std::vector<Result> baseline,
                          const CheckOptions& options);

}  // namespace perfstream
