// From two results with profiles to an explanation.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "explain/diff.h"
#include "model/result.h"

namespace perfstream {

class Explainer {
 public:
  // `checkout` is any folder of the project's git repository, or empty for none. `base` is a
  // revision that stands in for the baseline's commit.
  explicit Explainer(std::string checkout, std::string base = "");

  // Whatever goes wrong is a note in the explanation.
  Explanation Explain(const Result& baseline, const Result& candidate, bool known_slower);

 private:
  // Throws an Error that says what would help.
  Diff& DiffBetween(const Labels& before, const Labels& after);

  std::string checkout_;
  std::string base_;
  std::map<std::string, std::unique_ptr<Diff>> diffs_;
};

}  // namespace perfstream
