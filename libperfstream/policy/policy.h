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
#include "policy/subject.h"

namespace perfstream {

class TomlTable;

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
  };
  struct Removal {
    Subject subject;
  };
  struct Rename {
    size_t number;  // Renames apply in the file's order.
    std::string to;
  };

  Limits defaults;
  MachineRule machine;
  RepositoryRule repository;
  EntryList<Rule> rules;
  EntryList<Accept> accepts;
  EntryList<Removal> removed;
  std::multimap<std::string, Rename, std::less<>> renames;  // by the old name

  static Policy Load(const std::string& path);
  static Policy From(const TomlTable& file);

  Limits LimitsFor(std::string_view test, std::string_view metric, const Labels& labels,
                   std::string_view former_test = {}) const;
  // What a test is called today.
  std::string CurrentName(std::string test) const;
};

}  // namespace perfstream
