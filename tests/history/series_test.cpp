#include "history/series.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "model/merge.h"

namespace perfstream {
namespace {

using Values = std::vector<double>;

// The test "a" at the commit of this depth, in a run of its own.
Result At(int depth, Values samples, std::vector<Label> labels = {}) {
  static int runs = 0;
  labels.push_back({"commit", "c" + std::to_string(depth)});
  labels.push_back({"commit_depth", std::to_string(depth)});
  return {.test = "a",
          .labels = Labels(std::move(labels)),
          .metrics = {MakeMetric("time", "ms", std::move(samples))},
          .run = "run" + std::to_string(++runs)};
}

Result NextInRun(Result result, Values samples) {
  ++result.ordinal;
  result.metrics[0].samples = std::move(samples);
  return result;
}

struct Built {
  std::vector<Series> series;
  Doubts doubts;

  Values ValuesAt(size_t index) const {
    Values values;
    for (const Point& point : series.at(index).points) values.push_back(point.value);
    return values;
  }
};

Built Build(const std::vector<Result>& results, const Policy& policy = {}) {
  SeriesBuilder builder(policy);
  for (const Result& result : results) builder.Add(result);
  Built built;
  built.series = builder.Finish(built.doubts);
  return built;
}

TEST(Series, PoolsTheSamplesOfARunAndCountsCopiesOnce) {
  const Result first = At(1, {10, 10, 10});
  const Result second = NextInRun(first, {30});
  EXPECT_EQ(Build({first, second}).ValuesAt(0), Values{10});
  EXPECT_EQ(Build({first, second, second, second, At(2, {7}), second}).ValuesAt(0),
            (Values{10, 7}));
  Policy policy;
  policy.defaults.statistic = {Statistic::kMean};
  EXPECT_EQ(Build({first, second, At(1, {25})}, policy).series.at(0).points.at(0).runs,
            (Values{15, 25}));
}

TEST(Series, AgreesWithMergedResultsOnEveryRun) {
  std::mt19937 dice(1);
  for (int trial = 0; trial < 60; ++trial) {
    // Results with few samples may come in any order, and larger ones commit by commit.
    const bool few = trial % 2 == 0;
    const auto samples = [&] {
      Values values(1 + dice() % (few ? 8 : 40));
      for (double& value : values) value = 1 + dice() % 100;
      return values;
    };
    std::vector<Result> results;
    for (int run = 0; run < 9; ++run) {
      results.push_back(At(run / 3, samples()));
      while (dice() % 2 == 0) results.push_back(NextInRun(results.back(), samples()));
    }
    results.push_back(Result(results[dice() % results.size()]));
    if (few) std::ranges::shuffle(results, dice);
    Policy policy;
    policy.defaults.statistic = *Statistic::Parse(trial % 3 == 0 ? "p90" : "median");

    const Built built = Build(results, policy);
    Merger merger;
    for (const Result& result : results) merger.Add(result);
    for (const Result& merged : merger.Finish()) {
      const size_t depth = merged.labels.Get("commit_depth")[0] - '0';
      EXPECT_EQ(built.series.at(0).points.at(depth).runs,
                RunsOf(merged, merged.metrics[0], policy.defaults.statistic).values);
    }
    EXPECT_TRUE(built.doubts.all().empty());
  }
}

TEST(Series, OrdersByDepthBeforeTime) {
  EXPECT_EQ(Build({At(10, {2}, {{"time", "2026-01-01T00:00:00Z"}}),
                   At(9, {1}, {{"time", "2026-02-01T00:00:00Z"}})})
                .ValuesAt(0),
            (Values{1, 2}));
}

TEST(Series, ALabelPartsSeriesOnlyIfItDiffersWithinACommit) {
  EXPECT_EQ(Build({At(1, {1}, {{"llvm", "19"}}), At(2, {2}, {{"llvm", "20"}})}).series.size(), 1U);
  const Built built = Build({At(1, {1}, {{"llvm", "19"}, {"host", "mac"}}),
                             At(1, {2}, {{"llvm", "20"}, {"host", "mac"}})});
  EXPECT_EQ(built.series.at(1).labels.ToString(), "host=mac llvm=20");
  EXPECT_EQ(built.series.at(1).machine.ToString(), "host=mac");
}

TEST(Series, FollowsThePolicysMachines) {
  const std::vector<Result> results = {At(1, {1}, {{"host", "x"}}), At(2, {2}, {{"host", "y"}})};
  EXPECT_EQ(Build(results).series.size(), 2U);
  EXPECT_EQ(Build(results, {.machine = {{{"os"}}}}).ValuesAt(0), (Values{1, 2}));
}

TEST(Series, OneProjectHasManyAddressesAndTwoProjectsNeverMix) {
  std::vector<Result> results = {At(1, {1}),
                                 At(2, {2}, {{"repository", "git@example.org:acme/blur.git"}}),
                                 At(2, {4}, {{"repository", "https://example.org/acme/blur"}})};
  const Built one = Build(results);
  EXPECT_EQ(one.ValuesAt(0), (Values{1, 3}));
  EXPECT_EQ(one.series[0].labels.ToString(), "");

  results.push_back(At(3, {9}, {{"repository", "https://example.org/acme/sharp"}}));
  const Built two = Build(results);
  EXPECT_EQ(two.ValuesAt(0), Values{1});
  EXPECT_EQ(two.ValuesAt(1), Values{3});
  EXPECT_EQ(two.series.at(2).labels.ToString(), "repository=https://example.org/acme/sharp");

  const Policy renamed{.repository = {{"example.org/acme/blur", "example.org/acme/sharp"}}};
  EXPECT_EQ(Build(results, renamed).ValuesAt(0), (Values{1, 3, 9}));
}

TEST(Series, HoldsTheSuiteAndTheCoarsestResolutionInItsOwnUnit) {
  Result later = At(2, {0.02});
  later.suite = "build";
  later.metrics[0].unit = "s";
  later.metrics[0].resolution = 0.01;
  const Built built = Build({At(1, {15}), later});
  EXPECT_EQ(built.series.at(0).suite, "build");
  EXPECT_DOUBLE_EQ(built.series[0].resolution, 10);
  EXPECT_DOUBLE_EQ(built.ValuesAt(0).at(1), 20);
}

Result Named(Result result, std::string test, std::string former = "") {
  result.test = std::move(test);
  result.former_test = std::move(former);
  return result;
}

TEST(Series, FollowsATestToItsNewIdOnEveryMachine) {
  Result seconds = At(1, {0.001});
  seconds.metrics[0].unit = "s";
  const Built built = Build({Named(At(2, {2}), "new", "a"), seconds, At(1, {5}, {{"host", "x"}})});
  ASSERT_EQ(built.series.size(), 2U);
  EXPECT_EQ(built.ValuesAt(0), (Values{1, 2}));
  EXPECT_EQ(built.series[0].test, "new");
  EXPECT_EQ(built.series[1].test, "new");
}

TEST(Series, GivesAnIdsHistoryToNobodyIfSeveralTestsHadItOrOneStillHas) {
  const Built shared =
      Build({At(1, {1}), Named(At(2, {2}), "x", "a"), Named(At(2, {3}), "y", "a")});
  EXPECT_EQ(shared.series.size(), 3U);
  EXPECT_EQ(shared.doubts.all().at(0).text,
            "several tests had the id 'a', so its history continues in none of them");

  const Result kept = At(2, {2});
  const Built beside = Build({At(1, {1}), kept, Named(NextInRun(kept, {50}), "x", "a")});
  EXPECT_EQ(beside.ValuesAt(0), (Values{1, 2}));
  EXPECT_EQ(beside.ValuesAt(1), Values{50});
}

TEST(Series, LeavesOutAnImpossibleRunAndKeepsTheOthers) {
  const Built built =
      Build({At(1, {100}), At(2, {0}), At(2, {0}), At(2, {102}), At(3, {-5}), At(4, {99})});
  EXPECT_EQ(built.ValuesAt(0), (Values{100, 102, 99}));
  EXPECT_EQ(built.doubts.all().at(0).text,
            "left 3 runs out of the history of 'a', 'time': -5 ms is impossible, at 'c3'");
}

TEST(Series, KeepsRealZeros) {
  std::vector<Result> results = {At(1, {3}), At(2, {0})};
  for (Result& result : results) result.metrics[0].unit = "allocs/op";
  EXPECT_EQ(Build(results).ValuesAt(0), (Values{3, 0}));
  EXPECT_EQ(Build({At(1, {0}), At(2, {0}), At(3, {4})}).ValuesAt(0), (Values{0, 0, 4}));
  Policy policy;
  policy.defaults.allow_zero = true;
  EXPECT_EQ(Build({At(1, {3}), At(2, {0})}, policy).ValuesAt(0), (Values{3, 0}));
}

TEST(Series, SaysWhenALargeRunCameInPieces) {
  const Result first = At(1, Values(20, 10));
  EXPECT_EQ(Build({first, At(2, {1}), first}).doubts.all().size(), 0U);
  EXPECT_EQ(Build({first, At(2, {1}), NextInRun(first, {30})}).doubts.all().size(), 1U);
}

}  // namespace
}  // namespace perfstream
