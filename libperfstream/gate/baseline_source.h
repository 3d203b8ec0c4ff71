// What the gate needs to know of earlier results. Which ones those are is the source's choice.
#pragma once

#include <vector>

#include "model/result.h"
#include "model/runs.h"

namespace perfstream {

// What one metric is compared with. The values are in the unit of `metric`, oldest first.
struct Baseline {
  const Result* result = nullptr;  // null if there is none
  const Metric* metric = nullptr;
  std::vector<double> history;            // one for each earlier commit, to learn the noise from
  std::vector<uint64_t> history_commits;  // a CommitKey for each of those
  std::vector<double> distant;            // of a few commits long ago, to show slow creep
};

// Equal for results of one commit. 0 if the labels give neither a commit nor a time.
inline uint64_t CommitKey(const Labels& labels) {
  const std::string_view place = PlaceOf(labels);
  return place.empty() ? 0 : std::hash<std::string_view>()(place) | 1;
}

class BaselineSource {
 public:
  virtual ~BaselineSource() = default;

  // For the metric of a test in a run with these labels.
  virtual Baseline For(const std::string& test, const std::string& metric,
                       const Labels& labels) = 0;
  // The sound measurements that a run may be expected to repeat, under their current names.
  virtual std::vector<const Result*> All() const = 0;
  // Whether one of those says anything about a run on its kind of machine.
  virtual bool Serves(const Labels& /*baseline*/, const Labels& /*run*/) const { return true; }
};

}  // namespace perfstream
