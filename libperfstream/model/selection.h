// Which results a Selection keeps.
#pragma once

#include <unordered_set>

#include "model/result.h"

namespace perfstream {

// Each key must match, by any one of the globs given for it. Only an empty glob matches a label
// that is absent, so "pr=*" asks for a pull request and "pr=" for none.
bool LabelsMatch(const std::vector<Label>& wanted, const Labels& labels);

// A shard's scope lists every other test by name, so names are looked up and only patterns are
// tried.
class Selector {
 public:
  explicit Selector(const Selection& selection);

  // By labels, and by the test's id, its origin or its former id.
  bool Selects(const Result& result) const;
  bool SelectsMetric(std::string_view metric) const;
  bool SelectsEveryMetric() const { return metrics_.empty(); }

 private:
  struct Globs {
    explicit Globs(const std::vector<std::string>& globs);
    bool empty() const { return names.empty() && patterns.empty(); }
    bool Name(const Result& result) const;

    std::unordered_set<std::string> names;
    std::vector<std::string> patterns;
  };
  Globs tests_;
  Globs excluded_tests_;
  std::vector<std::string> metrics_;
  std::vector<Label> labels_;
};

// Whether a gate found it worse than its baseline or its budget, or is unsure.
bool LooksSlower(const Result& result);

// By a test's worst grade, or by a finding on any of its metrics. Without words it selects all.
class VerdictSelector {
 public:
  // Throws at a word that is neither.
  explicit VerdictSelector(const std::vector<std::string>& words);
  bool Selects(const Result& result) const;

 private:
  std::vector<Grade> grades_;
  std::vector<Finding> findings_;
};

}  // namespace perfstream
