#include "harness/round_runner.h"

#include <algorithm>
#include <utility>

#include "model/merge.h"

namespace perfstream {

RoundRunner::RoundRunner(const std::vector<PreparedVersion*>& versions,
                         const std::vector<Case>& cases, bool keep_results, Consumer consumer)
    : versions_(versions), keep_results_(keep_results), consumer_(std::move(consumer)) {
  for (const Case& subject : cases) {
    CaseState& state = cases_.emplace_back();
    for (PreparedVersion* version : versions) {
      const bool baseline = versions.size() > 1 && state.runners.empty();
      state.order.push_back(state.runners.size());
      state.runners.emplace_back(*version, subject, baseline ? Role::kBaseline : Role::kCandidate);
    }
    state.results.resize(versions.size());
  }
}

void RoundRunner::FailVersion(size_t version, const Failure& failure) {
  for (CaseState& state : cases_)
    consumer_(state.runners[version].End(failure), *versions_[version]);
}

void RoundRunner::RunRound(size_t case_index,
                           const std::function<void(const PreparedVersion&)>& before) {
  CaseState& state = cases_[case_index];
  if (state.rounds++ % state.order.size() == 0) std::ranges::shuffle(state.order, random_);
  std::rotate(state.order.begin(), state.order.begin() + 1, state.order.end());
  for (const size_t version : state.order) {
    if (state.runners[version].ended()) continue;
    before(*versions_[version]);
    for (Result& result : state.runners[version].Run()) {
      consumer_(result, *versions_[version]);
      if (keep_results_ && result.status == Status::kSuccess) {
        state.results[version].push_back(std::move(result));
      }
    }
  }
}

bool RoundRunner::CanRun(size_t case_index) const {
  return !std::ranges::all_of(cases_[case_index].runners, &CaseRunner::ended);
}

std::vector<Result> RoundRunner::Merged() const {
  Merger merger;
  for (const CaseState& state : cases_) {
    for (size_t version = 0; version < versions_.size(); ++version) {
      if (state.runners[version].ended()) continue;
      for (const Result& result : state.results[version]) merger.Add(result);
    }
  }
  return merger.Finish();
}

}  // namespace perfstream
