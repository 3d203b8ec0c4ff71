// Chooses from a store what the gate compares a run with. See perfstream-history(7).
//
// commit_search.h finds the commits. Among them, each series' baseline is the newest value in the
// nearest configuration, and history/window.h says which earlier values go with it. The baseline is
// read again in full, since the gate needs its runs and samples. Each earlier commit travels as one
// number, under the baseline's configuration, so the gate need know nothing of upgrades or renames.
//
// One baseline commit for the whole run was rejected: a test that was broken or unselected there
// would have none. Letting the gate choose was rejected too, because it would have to load the
// database libraries, and hold every stored result of a hundred commits.
#pragma once

#include <map>
#include <string>

#include "baseline/stored/commit_search.h"

namespace perfstream {

class StoredBaselines {
 public:
  StoredBaselines(Policy policy, Against against) : policy_(std::move(policy)), against_(against) {}

  void AddCandidate(const Result& result);  // any result, merged or not

  // For each series: one value for each recent commit before the baseline as Role::kHistory, and
  // for a few distant ones as Role::kReference, oldest first, and then the baseline's results. All
  // have their test's current name and the candidate's repository.
  void Read(Store& store, Doubts& doubts, const ResultVisitor& visit) const;

 private:
  Policy policy_;
  Against against_;
  std::map<std::string, Candidate> candidates_;  // by machine, repository and commit
};

}  // namespace perfstream
