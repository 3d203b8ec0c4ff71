// The results that a test's adapter reports, made into results of the suite.
//
// The adapter's own marker ends here, and the harness writes one marker for the whole run. So what
// the adapter's marker said has to be carried over, or a line that it left out would go
// unmentioned.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/doubt.h"
#include "harness/plan.h"

namespace perfstream {

// What the runs have to add to the harness's marker.
struct MarkerAdditions {
  Doubts doubts;
  std::set<std::string> excluded_tests;  // globs
};

// The id of a result that the adapter of the test `name` calls `inner`.
std::string ReportedId(const std::string& name, const std::vector<Label>& parameters,
                       std::string_view inner);

// Of one case on one version.
class ReportedResults {
 public:
  ReportedResults(const Case& subject, MarkerAdditions& marker) : case_(subject), marker_(marker) {}

  // One run's results, from the adapter's `stream`. `own` is the result of the command itself, and
  // `errors` the file with its standard error. Throws Failure if there are none, or broken ones.
  std::vector<Result> Read(const std::string& stream, const Result& own, const std::string& errors);

  // After the last run: warns of whatever only some of the runs measured. The gate cannot tell,
  // since tests may have different numbers of runs.
  void WarnOfGaps(const std::string& version) const;

 private:
  Result Adopt(Result result, const Result& own) const;
  void CarryOver(const Result& marker);
  void ApplyGateList(std::vector<Result>& results);
  void CountRun(const std::vector<Result>& results);

  const Case& case_;
  MarkerAdditions& marker_;
  size_t runs_ = 0;
  std::map<std::string, std::map<std::string, size_t>> runs_with_;  // by test and metric
};

}  // namespace perfstream
