// A team's rules for the gate. See perfstream-policy(5).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/machine.h"
#include "model/repository.h"
#include "model/result.h"
#include "model/runs.h"
#include "model/units.h"
#include "stats/evidence.h"

namespace perfstream {

class TomlTable;

// What an entry of the policy applies to.
struct Subject {
  std::vector<std::string> tests;  // globs; none means all
  std::vector<std::string> metrics;
  std::vector<Label> labels;

  bool Matches(std::string_view test, std::string_view metric, const Labels& of_result) const;
};

// What applies to one metric of one result.
struct Limits {
  double warn = 0;  // percent worse
  double fail = 5;
  Grade missing = Grade::kFail;
  std::optional<bool> gate;  // unset: as the metric says
  Statistic statistic;
  std::optional<Quantity> min;
  std::optional<Quantity> max;

  // Of a metric that its producer did, or did not, mean to be gated.
  bool Gates(Better better, bool meant) const {
    return better != Better::kNeither && gate.value_or(meant);
  }
  Comparison Compare(std::vector<double> baseline, std::vector<double> candidate,
                     Better better) const;
};

struct Policy {
  struct Rule {
    Subject subject;
    std::optional<double> warn;
    std::optional<double> fail;
    std::optional<Grade> missing;
    std::optional<bool> gate;
    std::optional<Statistic> statistic;
    std::optional<Quantity> min;
    std::optional<Quantity> max;
  };
  struct Accept {
    Subject subject;
    double up_to = 0;
    std::string reason;
    std::optional<Quantity> from;  // the baseline that it was written against

    // Whether a baseline that is so many percent worse than `from` has the slowdown in it.
    bool IsHeldAt(double worsening, const Limits& limits) const;
  };
  struct Rename {
    std::string from;
    std::string to;
  };

  Limits defaults;
  MachineRule machine;
  RepositoryRule repository;
  std::vector<Rule> rules;
  std::vector<Accept> accepts;
  std::vector<Rename> renames;
  std::vector<Subject> removed;

  static Policy Load(const std::string& path);
  static Policy From(const TomlTable& file);

  Limits LimitsFor(std::string_view test, std::string_view metric, const Labels& labels) const;
  // What a test is called today.
  std::string CurrentName(std::string test) const;
  bool IsRemoved(std::string_view test, std::string_view metric, const Labels& labels) const;
};

}  // namespace perfstream
