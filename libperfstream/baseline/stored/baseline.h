// Chooses from a store what the gate compares a run with. See perfstream-history(7).
#pragma once

#include <map>
#include <string>

#include "baseline/stored/past.h"
#include "policy/policy.h"
#include "store/store.h"

namespace perfstream {

class BaselineChooser {
 public:
  BaselineChooser(Policy policy, Against against) : policy_(std::move(policy)), against_(against) {}

  void AddCandidate(const Result& result);  // any result, merged or not

  // For each series: the baseline's results, one value for each recent commit before it as
  // Role::kHistory, and for a few distant ones as Role::kReference, oldest first.
  void Choose(Store& store, const ResultVisitor& visit) const;

 private:
  Policy policy_;
  Against against_;
  std::map<std::string, Candidate> candidates_;  // by machine and commit
};

}  // namespace perfstream
