// The gate: the one function that gives verdicts.
//
// perfstream-check, the replay of a policy, running until decided, bisecting and the table of two
// versions all call Check, so they cannot disagree. It reads no file, clock or environment and
// prints nothing: the baseline comes through a BaselineSource, and doubts come back as data.
//
// It judges a whole run at once and not metric by metric, because the chance of a false alarm has
// to hold for the suite, and because what the machine did to all tests shows only across them.
#pragma once

#include <functional>
#include <vector>

#include "gate/baseline_source.h"
#include "policy/policy.h"
#include "stats/evidence.h"

namespace perfstream {

struct CheckOptions {
  Policy policy;
  bool allow_no_baseline = false;
  bool allow_absent_shards = false;
  // The policy as it stood at a commit, where that can be found. What it accepted then is spent.
  std::function<const Policy*(std::string_view commit)> policy_at;
  std::string policy_file;  // for the remedies to name
  Looks looks;              // for a caller that checks again after each round
};

// The numbers behind the verdict on one metric that had a baseline.
struct Weighed {
  size_t result = 0;  // an index into Checked::results
  size_t metric = 0;  // and into that result's metrics
  bool gated = false;
  Comparison comparison;
  Evidence evidence;
};

struct Checked {
  std::vector<Result> results;  // the run with new verdicts, and then any missing tests
  std::vector<Weighed> weighed;
  Doubts doubts{};
  std::vector<Verdict> overall;
  std::string problem;  // why the gate could not do its job, or empty
};

// The run comes from a Merger. Where `versions` is set, it holds the baseline too, as the results
// with that role: they get no verdict, and each other version must have every test.
Checked Check(std::vector<Result> run, BaselineSource& baselines, const CheckOptions& options,
              bool versions = false);

}  // namespace perfstream
