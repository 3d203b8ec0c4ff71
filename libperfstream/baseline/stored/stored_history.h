// The stored results that come before a candidate, reduced to one number for each series and
// commit.
//
// A hundred commits of 50,000 series must fit in memory, so results are reduced as they arrive from
// the store. Only the samples of the commit in hand are ever held.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "baseline/stored/candidate.h"
#include "store/common/store.h"

namespace perfstream {

struct StoredMetric {
  SeriesName series;  // under the test's current name
  std::string unit;
  Better better;
  double resolution;  // the coarsest that was stored
};

struct SuiteSetup {
  std::string suite;
  Labels configuration;  // with the candidate's repository
};

// The median of the sound runs of one metric, in one setup, at one commit.
struct CommitValue {
  double value;
  uint32_t metric;  // These three are indices into a StoredHistory.
  uint32_t setup;
  uint32_t commit;
  uint32_t run_hash : 30;  // of one of the runs, without its repetition
  uint32_t accepted : 1;   // A stored verdict accepted it as an intended slowdown.
  uint32_t borrowed : 1;   // It was recorded under another repository, or under none.
};

// Where results have no commit, each time of measuring stands for one.
struct StoredCommit {
  std::string name;
  Labels labels;  // of its first result
  std::vector<CommitValue> values;
  std::set<std::string> broken_tests;
};

struct StoredHistory {
  std::vector<StoredCommit> commits;  // oldest first, and none without values
  std::vector<StoredMetric> metrics;
  std::vector<SuiteSetup> setups;
  HistoryQuery source;  // finds the commits' results, among others
};

// Reads commits, and adds the metrics and setups that it meets to `history`.
class CommitReader {
 public:
  CommitReader(const Candidate& candidate, const Policy& policy, StoredHistory& history)
      : candidate_(candidate), policy_(policy), history_(history) {}

  // Oldest first. The candidate's own results give no values, so a commit may have none. The
  // values' `commit` is left for the caller to set, once it has chosen among the commits.
  std::vector<StoredCommit> Read(Store& store, const HistoryQuery& query);

 private:
  struct Conversion {
    uint32_t metric;
    double factor;  // leads to that metric's unit
  };
  struct Samples {
    RunPool pool;
    CommitValue value;
  };

  uint32_t SetupOf(const Result& result);
  Conversion ConversionOf(const std::string& test, const Metric& metric);
  Statistic StatisticFor(const CommitValue& value);
  void ReduceSamples(StoredCommit& commit);

  const Candidate& candidate_;
  const Policy& policy_;
  StoredHistory& history_;
  std::map<std::pair<std::string, std::string>, uint32_t> setups_;  // by suite and configuration
  std::unordered_map<std::string, Conversion> conversions_;  // by stored test, metric and unit
  std::multimap<SeriesName, uint32_t> metrics_;
  std::unordered_map<uint64_t, Statistic> statistics_;  // by metric and setup
  std::map<std::tuple<uint32_t, uint32_t, bool>, Samples> samples_;
};

}  // namespace perfstream
