#include "stats/steps.h"

#include <gtest/gtest.h>

#include <cmath>
#include <utility>

#include "noise.h"

namespace perfstream {
namespace {

using Indices = std::vector<size_t>;

// Stretches of so many values at such a level.
std::vector<double> Levels(Noise& noise, double spread,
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
      FindSteps(Levels(noise, 0.01, {{30, 100}, {20, 120}, {25, 150}, {25, 121}}));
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
          FindSteps(Levels(noise, 0.005, {{count - after, 100}, {after, 125}}));
      ASSERT_EQ(steps.size(), 1U) << after << " of " << count;
      EXPECT_EQ(steps[0].index, count - after);
      EXPECT_EQ(steps[0].provisional, after < 5);
    }
  }
}

TEST(FindSteps, FindsBothEndsOfABriefRegression) {
  Noise noise;
  for (size_t length = 4; length < 12; ++length) {
    EXPECT_EQ(Places(Levels(noise, 0.005, {{40, 100}, {length, 130}, {40, 100}})),
              (Indices{40, 40 + length}));
  }
}

TEST(FindSteps, IgnoresSpikesEvenAtTheEnd) {
  Noise noise;
  EXPECT_EQ(
      Places(Levels(noise, 0.01, {{20, 100}, {1, 900}, {20, 100}, {2, 50}, {20, 100}, {1, 200}})),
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
  EXPECT_EQ(Places(Levels(noise, 0, {{50, 7}})), Indices{});
  EXPECT_EQ(Places(Levels(noise, 0, {{50, 0}})), Indices{});
  EXPECT_EQ(Places(Levels(noise, 0, {{20, 1000}, {20, 1010}})), Indices{20});
  EXPECT_EQ(Places(Levels(noise, 0.01, {{20, -100}, {20, -80}})), Indices{20});
  EXPECT_EQ(Places(Levels(noise, 0.01, {{20, 1e-300}, {20, 1e300}})), Indices{20});
  EXPECT_EQ(Places(Levels(noise, 0.01, {{3, 100}, {3, 150}})), Indices{3});
  EXPECT_TRUE(std::isinf(FindSteps(Levels(noise, 0, {{20, 0}, {20, 1}})).at(0).change));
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

}  // namespace
}  // namespace perfstream
