// The labels that say which code was measured. See perfstream-label(1).
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/doubt.h"
#include "ci/job.h"
#include "model/labels.h"
#include "process/git.h"

namespace perfstream {

// commit and the labels commit_* of one revision. Throws if there is none of that name.
std::vector<Label> CommitLabels(const Repository& git, const std::string& revision);

// Labels results from the checkout in the current directory and the CI job around it.
class CodeLabeller {
 public:
  explicit CodeLabeller(Doubts& doubts);  // Throws if neither says what is tested.

  // A result that names another commit keeps it, and gains only what is true of that commit.
  Labels Apply(const Labels& labels);

 private:
  bool IsOfCheckout(const Labels& labels) const;
  const std::vector<Label>& LabelsOfOther(const std::string& name);
  const std::vector<Label>* FindOnFirstParents(const std::string& id);

  Doubts& doubts_;
  Repository git_;
  std::string head_;  // empty without a checkout
  CiJob started_for_;
  CiJob tested_;
  std::vector<Label> own_;
  std::map<std::string, std::vector<Label>> others_;
  std::optional<std::map<std::string, std::vector<Label>>> first_parents_;
};

}  // namespace perfstream
