// A stream as series: one metric of one test on one kind of machine, over commits.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/result.h"
#include "policy/policy.h"

namespace perfstream {

// The runs of one commit, or of one time where there is no commit, in one configuration.
struct Point {
  Labels labels;
  std::vector<double> runs;  // finite, in the series' unit
  double value = 0;          // their median
};

struct Series {
  std::string test;
  std::string metric;
  std::string unit;
  Better better = Better::kLower;
  bool gated = true;
  Labels machine;         // of every point
  std::string suite;      // empty if it is unknown
  double resolution = 0;  // the coarsest that any of its results gave
  std::string project;    // see RepositoryRule::Of
  // The machine, and whatever else parts it from a series measured beside it: two LLVM versions on
  // the same commits are two series, but an upgrade from one to the other is one.
  Labels labels;
  std::vector<Point> points;  // oldest first
};

// Leaves out broken measurements, and pull requests and uncommitted changes.
class SeriesBuilder {
 public:
  explicit SeriesBuilder(Policy policy = {});
  ~SeriesBuilder();

  void Add(const Result& result);  // any result, merged or not

  // Points are ordered by depth if all of a series' have one, else by the commit's time, else by
  // the time of measuring, else by arrival.
  std::vector<Series> Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace perfstream
