// The gate with one value per commit, and the parts that it is made of.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "noise.h"
#include "stats/evidence.h"
#include "stats/recent_level.h"
#include "stats/test_regression.h"

namespace perfstream {
namespace {

using enum Conclusion;
using Suite = std::vector<Comparison>;
using Values = std::vector<double>;

// One above and one below `level`, in turn.
Values Zigzag(size_t count, double level, Values values = {}) {
  for (size_t i = 0; i < count; ++i) values.push_back(level + (i % 2 == 0 ? 1 : -1));
  return values;
}

TEST(FindRecentLevel, TakesTheNoiseFromAllPartsAndTheLevelFromTheLast) {
  const RecentLevel recent = FindRecentLevel(Zigzag(6, 150, Zigzag(40, 100)));
  EXPECT_NEAR(recent.usual.value, 150, 0.5);
  EXPECT_NEAR(recent.usual.commits, 6, 1);
  EXPECT_FALSE(recent.raised);
  EXPECT_NEAR(recent.deviation, 1, 0.2);
  EXPECT_EQ(recent.freedom, 44);
  EXPECT_EQ(FindRecentLevel(Zigzag(40, 100)).usual.commits, 15U);
}

TEST(FindRecentLevel, IsHardlyMovedByASpike) {
  Values values = Zigzag(30, 100);
  values[20] = 1000;
  const RecentLevel recent = FindRecentLevel(values);
  EXPECT_NEAR(recent.usual.value, 100, 0.6);
  EXPECT_NEAR(recent.deviation, 1, 0.2);
}

TEST(FindRecentLevel, SetsAHighLastValueApartButNotALowOne) {
  Values values = Zigzag(30, 100);
  values.push_back(110);
  EXPECT_EQ(FindRecentLevel(values).raised.value_or(Level()).value, 110);
  values.back() = 90;
  EXPECT_FALSE(FindRecentLevel(values).raised);
}

TEST(PredictFromOtherTests, IsRidgeRegressionThatHasNotSeenItsTarget) {
  // The ridge is 0.15 * (4 commits + 2 tests) = 0.9, so one twin predicts 4 / 4.9 of the other. A
  // commit is predicted from the three others, as 3 / 3.9.
  const Values twin = {1, -1, 1, -1};
  const std::vector<Departures> predicted = PredictFromOtherTests({{twin, {1}}, {twin, {0.5}}});
  EXPECT_NEAR(predicted[0].commits[0], 3 / 3.9, 1e-12);
  EXPECT_NEAR(predicted[1].commits[1], -3 / 3.9, 1e-12);
  EXPECT_NEAR(predicted[0].runs[0], 0.5 * 4 / 4.9, 1e-12);
  EXPECT_NEAR(PredictFromOtherTests({{twin, {1}}, {{1, 1, -1, -1}, {3}}})[0].runs[0], 0, 1e-12);
}

// Twelve tests, measured once at each of sixty commits, each time on another machine.
class SharedRunners {
 public:
  // The noise of the machine and of each test, as fractions, and the chance of a spike of 30%.
  SharedRunners(Noise& noise, double machine, double own, double spikes = 0)
      : suite(12), noise_(noise), machine_(machine), own_(own), spikes_(spikes) {
    for (uint64_t commit = 1; commit <= 60; ++commit) {
      const Values values = Measure();
      for (size_t t = 0; t < suite.size(); ++t) {
        (commit < 60 ? suite[t].history : suite[t].baseline).push_back(values[t]);
        if (commit < 60) suite[t].history_commits.push_back(commit);
        suite[t].baseline_commit = commit;
      }
    }
  }

  Values Measure() {
    const double machine = machine_ * noise_.Normal();
    Values values(suite.size());
    for (size_t t = 0; t < values.size(); ++t) {
      const double spike = noise_.Uniform() < spikes_ ? 1.3 : 1;
      values[t] = 100 * spike * std::exp((t % 2 == 0 ? 1 : 0.5) * machine + own_ * noise_.Normal());
    }
    return values;
  }

  // Checks a change that multiplies the first `slowed` tests by `factor`, and runs again while
  // something is unsure, twice at most. Returns how many tests fail.
  int Gate(size_t slowed, double factor, bool only_unsure_again = false) {
    Suite runs = suite;
    std::vector<Evidence> evidence(suite.size(), {.conclusion = kUnsure});
    const auto count = [&](Conclusion one) {
      return static_cast<int>(std::ranges::count(evidence, one, &Evidence::conclusion));
    };
    for (int attempt = 0; attempt < 3 && count(kUnsure) > 0 && count(kLargeDrop) == 0; ++attempt) {
      const Values values = Measure();
      for (size_t t = 0; t < runs.size(); ++t) {
        if (only_unsure_again && evidence[t].conclusion != kUnsure) continue;
        runs[t].candidate.push_back(values[t] * (t < slowed ? factor : 1));
      }
      evidence = Weigh(runs);
    }
    return count(kLargeDrop);
  }

  Suite suite;

 private:
  Noise& noise_;
  double machine_;
  double own_;
  double spikes_;
};

// A test with 1% of noise, whose history holds one spike of 20%.
Evidence AfterASpike(const Values& candidate) {
  Comparison test{.baseline = {100}, .candidate = candidate, .history = Zigzag(40, 100)};
  test.history[10] = 120;
  return Weigh({&test, 1})[0];
}

TEST(WeighWithHistory, IsUnsureOfWhatCouldBeASpikeUntilItIsRunAgain) {
  EXPECT_EQ(AfterASpike({120}).conclusion, kUnsure);
  EXPECT_EQ(AfterASpike({120, 121}).conclusion, kLargeDrop);
  EXPECT_EQ(AfterASpike({120, 100, 101}).conclusion, kUnchanged);
  EXPECT_EQ(AfterASpike({110, 111}).conclusion, kUnsure);
  EXPECT_EQ(AfterASpike({110, 111, 109}).conclusion, kLargeDrop);
  EXPECT_EQ(AfterASpike({200}).conclusion, kLargeDrop);
}

TEST(WeighWithHistory, ComparesWithTheLevelOfTheLatestCommits) {
  const Evidence evidence = AfterASpike({200});
  EXPECT_EQ(evidence.baseline_commits, 15U);
  EXPECT_NEAR(evidence.baseline, 100, 0.1);
  EXPECT_NEAR(evidence.change, 200 / evidence.baseline - 1, 1e-12);
}

TEST(WeighWithHistory, NeverBlamesALaterChangeForAMergedRegression) {
  for (size_t since = 0; since < 12; ++since) {
    Comparison test{{130}, {130, 131, 129}, Zigzag(since, 130, Zigzag(40, 100))};
    EXPECT_EQ(Weigh({&test, 1})[0].conclusion, kUnchanged) << since;
    test.candidate = {150, 151, 149};
    EXPECT_EQ(Weigh({&test, 1})[0].conclusion, kLargeDrop) << since;
  }
}

TEST(WeighWithHistory, TreatsARateAsTheInverseOfATime) {
  Noise noise;
  SharedRunners runners(noise, 0.15, 0.02);
  Suite times = runners.suite;
  const Values values = runners.Measure();
  for (size_t t = 0; t < times.size(); ++t) times[t].candidate = {values[t] * (t == 0 ? 1.6 : 1)};
  Suite rates = times;
  rates[0].higher_is_better = true;
  for (Values* side : {&rates[0].baseline, &rates[0].candidate, &rates[0].history}) {
    for (double& value : *side) value = 1 / value;
  }
  const Evidence time = Weigh(times)[0];
  const Evidence rate = Weigh(rates)[0];
  EXPECT_TRUE(time.machine_removed);
  EXPECT_EQ(rate.conclusion, kLargeDrop);
  EXPECT_NEAR(time.change, 0.6, 0.1);
  EXPECT_NEAR((1 + time.change) * (1 + rate.change), 1, 1e-9);
}

TEST(WeighWithHistory, CatchesOneSlowerTestOrAllOnSharedRunnersButSeldomBlocksTheInnocent) {
  Noise noise;
  int false_alarms = 0;
  int one = 0;
  int one_alone = 0;
  int all = 0;
  for (int trial = 0; trial < 50; ++trial) {
    SharedRunners runners(noise, 0.12, 0.025, 0.01);
    false_alarms += runners.Gate(0, 1) > 0;
    one += runners.Gate(1, 1.3) > 0;
    one_alone += runners.Gate(1, 1.5, true) > 0;
    all += runners.Gate(12, 2) > 0;
  }
  EXPECT_LE(false_alarms, 2);
  EXPECT_GE(one, 43);
  EXPECT_GE(one_alone, 43);
  EXPECT_EQ(all, 50);
}

TEST(WeighWithHistory, DoesNotBlameATestForStandingStillWhileTheOthersImprove) {
  Noise noise;
  int blamed = 0;
  for (int trial = 0; trial < 40; ++trial) {
    blamed += SharedRunners(noise, 0.12, 0.025).Gate(11, 0.6);
  }
  EXPECT_LE(blamed, 1);
}

TEST(WeighWithHistory, CountsRepeatsThatShareTheirNoiseAsOne) {
  Noise noise;
  int false_alarms = 0;
  for (int trial = 0; trial < 40; ++trial) {
    SharedRunners runners(noise, 0.12, 0.025, 0.03);
    const Values values = runners.Measure();
    for (size_t t = 0; t < values.size(); ++t) runners.suite[t].candidate.assign(3, values[t]);
    false_alarms += std::ranges::count(Weigh(runners.suite), kLargeDrop, &Evidence::conclusion) > 0;
  }
  EXPECT_LE(false_alarms, 1);
}

}  // namespace
}  // namespace perfstream
