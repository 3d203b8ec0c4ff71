// Versions taking turns at the same cases, and what their runs say so far.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/trial.h"
#include "policy/policy.h"
#include "stats/evidence.h"

namespace perfstream {

// One metric of one test, on a version and on the first.
struct Question {
  size_t case_index = 0;
  std::string test;
  std::string metric;
  std::string unit;
  bool gated = false;
  Comparison comparison;
};

class Contest {
 public:
  using Consumer = std::function<void(const Result&, const Site&)>;

  // Only with `remember` can there be questions.
  Contest(const std::vector<Site*>& sites, const std::vector<Case>& cases, bool remember,
          Consumer consumer);

  // Fails every case of a version.
  void Withdraw(size_t site, const Failure& failure);

  // One more run of a case on each version that has not failed it. `before` is told of each.
  void Turn(size_t case_index, const std::function<void(const Site&)>& before);

  size_t Players(size_t case_index) const;
  int turns(size_t case_index) const { return tables_[case_index].turns; }

  std::vector<Question> Questions(const Policy& policy) const;

 private:
  struct Table {
    std::vector<Trial> trials;                 // by site
    std::vector<std::vector<Result>> results;  // by site
    std::vector<size_t> order;
    int turns = 0;
  };

  std::vector<Site*> sites_;
  std::vector<Table> tables_;
  bool remember_;
  Consumer consumer_;
};

std::vector<Evidence> Weigh(const std::vector<Question>& questions, Looks looks);

}  // namespace perfstream
