#include "stats/steps.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "noise.h"

namespace perfstream {
namespace {

using Indices = std::vector<size_t>;

// Stretches of so many values at such a level.
std::vector<double> Stretches(Noise& noise, double spread,
                              std::initializer_list<std::pair<size_t, double>> stretches) {
  std::vector<double> values;
  for (const auto& [count, level] : stretches) {
    for (const double value : noise.Values(count, level, spread)) values.push_back(value);
  }
  return values;
}

Indices Places(const std::vector<double>& values) {
  Indices places;
  for (const Step& step : FindSteps(values)) places.push_back(step.index);
  return places;
}

TEST(FindSteps, GivesThePlaceTheSizeAndWhetherItStands) {
  Noise noise;
  const std::vector<Step> steps =
      FindSteps(Stretches(noise, 0.01, {{30, 100}, {20, 120}, {25, 150}, {25, 121}}));
  ASSERT_EQ(steps.size(), 3U);
  EXPECT_EQ(steps[0].index, 30U);
  EXPECT_NEAR(steps[0].change, 0.2, 0.015);
  EXPECT_TRUE(steps[0].stands);
  EXPECT_FALSE(steps[1].stands);
  EXPECT_NEAR(steps[2].after, 121, 1);
  EXPECT_FALSE(steps[2].provisional);
}

TEST(FindSteps, FindsAClearStepAtAnyPlaceAndCallsARecentOneProvisional) {
  Noise noise;
  for (const size_t count : {10, 16, 29, 30, 100}) {
    for (size_t after = 2; after + 4 <= count; ++after) {
      const std::vector<Step> steps =
          FindSteps(Stretches(noise, 0.005, {{count - after, 100}, {after, 125}}));
      ASSERT_EQ(steps.size(), 1U) << after << " of " << count;
      EXPECT_EQ(steps[0].index, count - after);
      EXPECT_EQ(steps[0].provisional, after < 5);
    }
  }
}

TEST(FindSteps, FindsBothEndsOfABriefRegression) {
  Noise noise;
  for (size_t length = 4; length < 12; ++length) {
    EXPECT_EQ(Places(Stretches(noise, 0.005, {{40, 100}, {length, 130}, {40, 100}})),
              (Indices{40, 40 + length}));
  }
}

TEST(FindSteps, IgnoresSpikesEvenAtTheEnd) {
  Noise noise;
  EXPECT_EQ(Places(Stretches(noise, 0.01,
                             {{20, 100}, {1, 900}, {20, 100}, {2, 50}, {20, 100}, {1, 200}})),
            Indices{});
}

TEST(FindSteps, RarelyFlagsLevelNoiseOfOneModeOrTwo) {
  Noise noise;
  for (const double slow_share : {0.0, 0.1, 0.4}) {
    int flagged = 0;
    for (size_t trial = 0; trial < 200; ++trial) {
      std::vector<double> values = noise.Values(20 + trial, 100, 0.03);
      for (double& value : values) value *= noise.Uniform() < slow_share ? 1.3 : 1;
      flagged += !FindSteps(values).empty();
    }
    EXPECT_LE(flagged, 16) << slow_share;
  }
}

TEST(FindSteps, HandlesCountsZerosNegativeValuesAndShortSeries) {
  Noise noise;
  EXPECT_EQ(Places(Stretches(noise, 0, {{50, 7}})), Indices{});
  EXPECT_EQ(Places(Stretches(noise, 0, {{50, 0}})), Indices{});
  EXPECT_EQ(Places(Stretches(noise, 0, {{20, 1000}, {20, 1010}})), Indices{20});
  EXPECT_EQ(Places(Stretches(noise, 0.01, {{20, -100}, {20, -80}})), Indices{20});
  EXPECT_EQ(Places(Stretches(noise, 0.01, {{20, 1e-300}, {20, 1e300}})), Indices{20});
  EXPECT_EQ(Places(Stretches(noise, 0.01, {{3, 100}, {3, 150}})), Indices{3});
  EXPECT_TRUE(std::isinf(FindSteps(Stretches(noise, 0, {{20, 0}, {20, 1}})).at(0).change));
  EXPECT_EQ(Places({}), Indices{});
  EXPECT_EQ(Places({1, 2}), Indices{});
}

TEST(FindSteps, FollowsALongSeriesThroughManySteps) {
  Noise noise;
  std::vector<double> values;
  Indices places;
  for (size_t i = 0; i < 200; ++i) {
    if (i > 0) places.push_back(values.size());
    const double level = 100 * std::pow(1.2, static_cast<double>(i % 7));
    for (const double value : noise.Values(100, level, 0.005)) values.push_back(value);
  }
  EXPECT_EQ(Places(values), places);
}

TEST(FindSteps, CountsAHugeChangeHoweverShortItsLevel) {
  Noise noise;
  for (const size_t length : {2, 3}) {
    EXPECT_EQ(Places(Stretches(noise, 0.02, {{length, 8}, {24, 0.03}})), Indices{length});
    EXPECT_EQ(Places(Stretches(noise, 0.02, {{30, 1}, {length, 3}, {30, 1}})),
              (Indices{30, 30 + length}));
  }
  EXPECT_EQ(Places(Stretches(noise, 0.02, {{1, 8}, {24, 0.03}})), Indices{});
}

TEST(FindSteps, CountsEveryChangeOfExactCountsButNoSpike) {
  Noise noise;
  for (const size_t length : {1, 2, 3, 5}) {
    EXPECT_EQ(Places(Stretches(noise, 1e-5, {{20, 1000}, {length, 1060}, {20, 9000}})),
              (Indices{20, 20 + length}));
  }
  EXPECT_EQ(Places(Stretches(noise, 0, {{20, 1000}, {2, 1060}, {20, 1000}})), (Indices{20, 22}));
  EXPECT_EQ(Places(Stretches(noise, 0, {{20, 1000}, {1, 1060}})), Indices{20});
  EXPECT_EQ(Places(Stretches(noise, 0, {{20, 1000}, {1, 1060}, {20, 1000}})), Indices{});
}

using History = std::vector<CommitValues>;

// A series with a value at every commit.
void Add(History& history, std::vector<double> values, size_t test, size_t suite = 0) {
  std::vector<uint32_t> commits(values.size());
  std::iota(commits.begin(), commits.end(), 0);
  history.push_back({std::move(values), std::move(commits), test, suite});
}

std::vector<Step> Alone(std::vector<double> values, double resolution = 0) {
  History history;
  Add(history, std::move(values), 0);
  history[0].resolution = resolution;
  return FindStepsTogether(history)[0];
}

Indices Confirmed(const std::vector<Step>& steps) {
  Indices places;
  for (const Step& step : steps) {
    if (!step.suspect) places.push_back(step.index);
  }
  return places;
}

// Twelve tests on a machine whose speed varies by 10%, which slows each of them differently. The
// first `slowed` take `factor` times as long from commit 50.
History SharedRunner(Noise& noise, size_t slowed, double factor) {
  const std::vector<double> machine = noise.Values(100, 1, 0.1);
  History history;
  for (size_t test = 0; test < 12; ++test) {
    std::vector<double> values = noise.Values(100, 100, 0.01);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] *=
          std::pow(machine[i], 1.3 - 0.05 * test) * (test < slowed && i >= 50 ? factor : 1);
    }
    Add(history, values, test);
  }
  return history;
}

TEST(FindStepsTogether, FindsAStepThatIsSmallerThanTheMachinesNoise) {
  Noise noise;
  const History history = SharedRunner(noise, 1, 1.08);
  const std::vector<std::vector<Step>> steps = FindStepsTogether(history);
  ASSERT_EQ(Confirmed(steps[0]), Indices{50});
  EXPECT_NEAR(steps[0][0].change, 0.08, 0.01);
  for (size_t test = 1; test < steps.size(); ++test) EXPECT_EQ(Confirmed(steps[test]), Indices{});
}

TEST(FindStepsTogether, FindsAStepInEveryTestOrInMostWithoutBlamingTheRest) {
  Noise noise;
  for (const size_t slowed : {12, 8}) {
    const std::vector<std::vector<Step>> steps =
        FindStepsTogether(SharedRunner(noise, slowed, 1.5));
    for (size_t test = 0; test < steps.size(); ++test) {
      EXPECT_EQ(Confirmed(steps[test]), test < slowed ? Indices{50} : Indices{}) << test;
    }
  }
}

TEST(FindStepsTogether, PlacesOneStepOnSixMachinesAtOneCommit) {
  Noise noise;
  int together = 0;
  int alone = 0;
  for (int trial = 0; trial < 20; ++trial) {
    History history;
    std::set<size_t> by_itself;
    for (size_t machine = 0; machine < 6; ++machine) {
      Add(history, Stretches(noise, 0.04, {{30, 100}, {30, 110}}), 0, machine);
      for (const size_t place : Places(history.back().values)) by_itself.insert(place);
    }
    std::set<size_t> places;
    for (const std::vector<Step>& steps : FindStepsTogether(history)) {
      for (const size_t place : Confirmed(steps)) places.insert(place);
    }
    together += places == std::set<size_t>{30};
    alone += by_itself == std::set<size_t>{30};
  }
  EXPECT_GE(together, 16);
  EXPECT_LE(alone, 10);
}

TEST(FindStepsTogether, KeepsClearStepsAtNeighbouringCommitsApart) {
  Noise noise;
  History history;
  for (size_t test = 0; test < 10; ++test) {
    Add(history, Stretches(noise, 0.005, {{test == 0 ? 31 : 30, 100}, {30, 120}}), test);
  }
  const std::vector<std::vector<Step>> steps = FindStepsTogether(history);
  EXPECT_EQ(Confirmed(steps[0]), Indices{31});
  EXPECT_EQ(Confirmed(steps[1]), Indices{30});
}

// 100 up to commit 30, then rising evenly to 150 at commit 70.
std::vector<double> Rising(Noise& noise, double spread, size_t count = 100) {
  std::vector<double> values = noise.Values(count, 1, spread);
  for (size_t i = 0; i < count; ++i) values[i] *= 100 + 1.25 * (std::clamp<size_t>(i, 30, 70) - 30);
  return values;
}

TEST(FindStepsTogether, CallsARampOneDriftEvenInEveryTest) {
  Noise noise;
  for (const double spread : {0.0, 0.002, 0.01, 0.03}) {
    History history;
    for (size_t test = 0; test < 5; ++test) Add(history, Rising(noise, spread), test);
    for (const std::vector<Step>& steps : FindStepsTogether(history)) {
      ASSERT_EQ(Confirmed(steps).size(), 1U) << spread;
      EXPECT_NEAR(steps[0].index, 70, 6);
      EXPECT_NEAR(steps[0].length, 40, 9);
      EXPECT_NEAR(steps[0].change, 0.5, 0.04);
    }
  }
}

TEST(FindStepsTogether, FindsADriftThatStillGoesOnAndAStepAfterADrift) {
  Noise noise;
  const std::vector<Step> going = Alone(Rising(noise, 0.005, 60));
  ASSERT_EQ(going.size(), 1U);
  EXPECT_TRUE(going[0].IsDrift() && going[0].stands && !going[0].provisional);

  std::vector<double> values = Rising(noise, 0.005, 120);
  for (size_t i = 95; i < values.size(); ++i) values[i] *= 1.2;
  const std::vector<Step> both = Alone(values);
  ASSERT_EQ(both.size(), 2U);
  EXPECT_TRUE(both[0].IsDrift());
  EXPECT_EQ(both[1].index, 95U);
  EXPECT_NEAR(both[1].change, 0.2, 0.01);
}

TEST(FindStepsTogether, FollowsACurvedDriftNearlyToItsEnd) {
  std::vector<double> values(100);
  std::iota(values.begin(), values.end(), 50);
  const std::vector<Step> steps = Alone(values);
  ASSERT_EQ(Confirmed(steps).size(), 1U);
  EXPECT_GE(steps[0].index, 85U);
  EXPECT_NEAR(steps[0].after, 149, 8);
}

TEST(FindStepsTogether, LeavesATrueStaircaseAsSteps) {
  Noise noise;
  EXPECT_EQ(Confirmed(Alone(
                Stretches(noise, 0.01, {{20, 100}, {10, 110}, {10, 121}, {10, 133}, {20, 146}}))),
            (Indices{20, 30, 40, 50}));
}

TEST(FindStepsTogether, SuspectsARecentStepAndRarelyNoise) {
  Noise noise;
  int suspected = 0;
  int confirmed = 0;
  int invented = 0;
  for (int trial = 0; trial < 100; ++trial) {
    for (const Step& step : Alone(Stretches(noise, 0.03, {{60, 100}, {3, 110}}))) {
      if (step.index >= 58) ++(step.suspect ? suspected : confirmed);
    }
    for (const Step& step : Alone(noise.Values(60, 100, 0.03))) invented += step.suspect;
  }
  EXPECT_GE(suspected + confirmed, 85);
  EXPECT_GT(suspected, confirmed);
  EXPECT_LE(invented, 5);
}

TEST(FindStepsTogether, TakesNoBriefTickOfACoarseClockForAStep) {
  Noise noise;
  const std::vector<double> values =
      Stretches(noise, 0, {{20, 0.02}, {2, 0.03}, {20, 0.02}, {2, 0.03}});
  EXPECT_EQ(Alone(values, 0.01).size(), 0U);
}

TEST(FindStepsTogether, KeepsStepsInOrderAndInBoundsWhateverTheValues) {
  Noise noise;
  const auto below = [&](double limit) { return static_cast<uint32_t>(noise.Uniform() * limit); };
  for (int trial = 0; trial < 40; ++trial) {
    History history(6);
    for (CommitValues& series : history) {
      const double spread = below(3) * 0.02;
      const double offset = below(4) == 0 ? -1 : 0;
      double level = 1;
      double slope = 1;
      for (uint32_t commit = below(5); commit < 3U * trial; commit += 1 + below(1.3)) {
        if (below(8) == 0) level *= std::exp(noise.Normal() / 2);
        if (below(15) == 0) slope = std::exp(below(2) * noise.Normal() / 30);
        level *= slope;
        series.values.push_back(level * std::exp(spread * noise.Normal()) + offset);
        series.commits.push_back(commit);
      }
      series.test = below(4);
    }
    const std::vector<std::vector<Step>> found = FindStepsTogether(history);
    for (size_t i = 0; i < history.size(); ++i) {
      size_t last = 0;
      for (const Step& step : found[i]) {
        ASSERT_GE(step.index, last + step.length) << trial;
        ASSERT_LT(step.index, history[i].values.size());
        ASSERT_TRUE(std::isfinite(step.before) && std::isfinite(step.after));
        last = step.index;
      }
    }
  }
}

}  // namespace
}  // namespace perfstream
