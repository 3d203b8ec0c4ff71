// What the checkout in the current directory knows of where a candidate came from.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/labels.h"

namespace perfstream {

// The branches that a candidate may be meant for, the likeliest first.
std::vector<std::string> LikelyTargets(const Labels& candidate);

// Whether the checkout shows `commit` to be on a branch that `candidate` may be meant for.
bool IsOnTarget(const std::string& commit, const Labels& candidate);

// Whether a label is the id of a commit. One such as "v2" or "main" names no commit for good.
bool IsCommitId(std::string_view label);

// The commits that could be a candidate's baseline.
class Ancestry {
 public:
  // Nothing if there is no checkout, or it has never heard of the candidate.
  static std::optional<Ancestry> Of(const Labels& candidate);

  struct Commits {
    std::vector<std::string> ids;  // nearest first
    bool cut = false;              // A shallow clone hides those that follow.
  };
  Commits List(size_t most) const;

  // If not, the checkout lacks the target branch, and the list holds the candidate's own commits
  // too. Only their labels can then tell which are the target's.
  bool on_target() const { return on_target_; }

  // The candidate's ancestors that seem to be its own work, nearest first. The reference to the
  // target may be stale, or a forge may name an old base, and then some of them are the target's.
  std::vector<std::string> SinceBase(const Labels& candidate, size_t most) const;
  void MoveBaseTo(std::string commit) { start_ = std::move(commit); }

 private:
  Ancestry(std::string start, bool on_target) : start_(std::move(start)), on_target_(on_target) {}
  static Ancestry FromMergeBase(const std::string& commit, const std::vector<std::string>& targets);

  std::string start_;  // empty if a shallow clone hides it
  bool on_target_;
};

}  // namespace perfstream
