// Charges each sample to one function.
//
// Self time would name strlen and malloc, and total time would name main. So a sample belongs to
// the deepest frame that stands on a changed line, and failing that to the project's deepest frame.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "explain/sources.h"

namespace perfstream {

// A cost in each run of each side.
struct RunCosts {
  std::array<std::vector<double>, 2> work;
  std::array<std::vector<double>, 2> waiting;

  explicit RunCosts(const Sources& sources);
  void Add(size_t side, const ProfileSample& sample, bool is_waiting);
  double MeanOf(size_t side) const;
};

struct Charge {
  size_t side;
  const ProfileSample* sample;
  size_t depth;   // of the frame that owns it
  double change;  // its mean cost, negative before
};

struct Account {
  RunCosts all;
  RunCosts on_changed_lines;
  std::vector<Charge> charges;
  // Where calls are counted: the cost of this function's extra calls, less that of its being called
  // more, and where it makes those calls.
  double passed = 0;
  const SourcePlace* extra_call = nullptr;
  std::string extra_callee;
};

struct Accounts {
  explicit Accounts(const Sources& sources);

  RunCosts total;
  RunCosts on_changed_lines;
  std::map<std::string, Account> by_function;
};

}  // namespace perfstream
