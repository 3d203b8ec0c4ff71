// What the producers of a run meant to measure, as their markers say.
#pragma once

#include <vector>

#include "model/selection.h"
#include "policy/policy.h"

namespace perfstream {

class RunScopes {
 public:
  RunScopes(const std::vector<Result>& run, const Policy& policy);

  // An empty `metric` stands for any.
  // Whether some producer meant to measure it. True if no marker has a scope.
  bool Cover(const Result& result, std::string_view metric) const;
  // Whether some producer of its suite and machine left it out on purpose.
  bool LeaveOut(const Result& result, std::string_view metric) const;
  // Whether tests that these globs match could have been left out of the run on purpose.
  bool MayLeaveOut(const std::vector<std::string>& globs, const Labels& labels) const;
  // "shard 2/3 of 'bst' never came", for each suite that lacks one.
  std::vector<std::string> AbsentShards() const;

 private:
  struct Producer {
    std::shared_ptr<const Scope> scope;
    Labels machine;
    std::vector<Selector> selectors;

    bool Concerns(const Result& result) const;
    bool Selects(const Result& result, std::string_view metric) const;
  };
  std::vector<Producer> producers_;
};

}  // namespace perfstream
