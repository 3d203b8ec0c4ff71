#include "baseline/stream/compare.h"

#include <algorithm>

namespace perfstream {

bool HoldsBaseline(const std::vector<Result>& run) {
  return std::ranges::count(run, Role::kBaseline, &Result::role) > 0;
}

Checked CheckAgainst(std::vector<Result> run, const std::vector<Result>& baseline,
                     const CheckOptions& options) {
  const bool versions = baseline.empty() && HoldsBaseline(run);
  StreamBaseline source(options.policy);
  for (const Result& result : versions ? run : baseline) {
    if (!versions || result.role == Role::kBaseline) source.Add(result);
  }
  std::ranges::move(source.Finish(), std::back_inserter(run));
  return Check(std::move(run), source, options, versions);
}

Checked CheckAgainst(std::vector<Result> run, StreamBaseline& baseline,
                     const CheckOptions& options) {
  std::ranges::move(baseline.Finish(), std::back_inserter(run));
  return Check(std::move(run), baseline, options);
}

}  // namespace perfstream
