// Which tests of a run get an explanation, and which profiles are compared for each.
#pragma once

#include <functional>
#include <vector>

#include "explain/explainer.h"
#include "policy/policy.h"

namespace perfstream {

// A test with a profile of its own, or that of the command which reported it.
struct ToExplain {
  Result* test;
  const Result* profiled;
};

// Of a Merger's results: those that look slower, and those without a verdict. With `all`, any.
std::vector<ToExplain> TestsToExplain(std::vector<Result>& run, bool all, Doubts& doubts);

// Each is compared with the one of `baselines` that the gate would choose if all had profiles.
void AddExplanations(const std::vector<ToExplain>& tests, const std::vector<Result>& baselines,
                     const Policy& policy, Explainer& explainer, Doubts& doubts);

// The labels of what the gate compared a test with, or none.
Labels BaselineLabelsOf(const Result& test);

}  // namespace perfstream
