// Runs the same cases on several versions, in rounds.
//
// A machine's speed drifts, so measuring one version and then the other would show a difference
// that is not there. In a round each version runs a case once. A fixed order would favour one
// version with a warm cache, and a purely random one is uneven over few rounds, so a random order
// is rotated until every version has had every position, and is then shuffled again.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "harness/case_runner.h"

namespace perfstream {

class RoundRunner {
 public:
  using Consumer = std::function<void(const Result&, const PreparedVersion&)>;

  // Of several versions, the first is the baseline.
  RoundRunner(const std::vector<PreparedVersion*>& versions, const std::vector<Case>& cases,
              bool keep_results, Consumer consumer);

  // Fails every case of a version.
  void FailVersion(size_t version, const Failure& failure);

  // One more run of a case on each version that has not failed it. `before` is told of each.
  void RunRound(size_t case_index, const std::function<void(const PreparedVersion&)>& before);

  bool CanRun(size_t case_index) const;

  // With `keep_results`: the successful results so far, merged for the gate. A version that has
  // failed a case has none for it, since no further run could change its verdict.
  std::vector<Result> Merged() const;

 private:
  struct CaseState {
    std::vector<CaseRunner> runners;           // by version
    std::vector<std::vector<Result>> results;  // by version
    std::vector<size_t> order;
    size_t rounds = 0;
  };

  std::vector<PreparedVersion*> versions_;
  std::vector<CaseState> cases_;
  bool keep_results_;
  Consumer consumer_;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace perfstream
