#include "history/window.h"

#include <gtest/gtest.h>

#include <utility>
#include <vector>

namespace perfstream {
namespace {

using Numbers = std::vector<EarlierValue>;

// So many commits at each level.
Numbers Levels(const std::vector<std::pair<size_t, double>>& levels) {
  Numbers values;
  for (const auto& [count, level] : levels) values.insert(values.end(), count, {.value = level});
  return values;
}

std::pair<size_t, size_t> Reference(const Numbers& values) {
  const HistoryWindow window = ChooseWindow(values, 0.05);
  return {window.reference_begin, window.reference_end};
}

constexpr std::pair<size_t, size_t> kNone;

TEST(ChooseWindow, UsesAllOfAShortHistory) {
  EXPECT_EQ(ChooseWindow(Levels({{1, 100}}), 0.05).history_begin, 0U);
  EXPECT_EQ(ChooseWindow(Levels({{15, 100}}), 0.05).history_begin, 0U);
}

TEST(ChooseWindow, LearnsTheNoiseFromSixtyCommitsAcrossSteps) {
  EXPECT_EQ(ChooseWindow(Levels({{90, 100}, {10, 150}}), 0.05).history_begin, 39U);
}

TEST(ChooseWindow, TakesTheOldestFiveAsTheReferenceOnceEightLieBetween) {
  EXPECT_EQ(Reference(Levels({{13, 100}})), kNone);
  EXPECT_EQ(Reference(Levels({{14, 100}})), std::pair(0UL, 5UL));
}

TEST(ChooseWindow, MovesTheReferencePastAMergedStepButNotAlongASlope) {
  EXPECT_EQ(Reference(Levels({{20, 100}, {20, 120}})), std::pair(20UL, 25UL));
  Numbers slope;
  for (int i = 0; i < 40; ++i) slope.push_back({.value = 100.0 + i});
  EXPECT_EQ(Reference(slope), std::pair(0UL, 5UL));
}

TEST(ChooseWindow, JudgesNoCreepJustAfterAJump) {
  EXPECT_EQ(Reference(Levels({{30, 100}, {1, 120}})), kNone);
}

TEST(ChooseWindow, StartsAgainAtAnAcceptedSlowdown) {
  Numbers values = Levels({{30, 100}, {2, 103}});
  values[30].accepted = true;
  EXPECT_EQ(ChooseWindow(values, 0.05).history_begin, 30U);
  EXPECT_EQ(Reference(values), kNone);
}

TEST(ChooseWindow, StartsAgainAtANewConfigurationOnlyIfTheValueJumped) {
  for (const auto& [level, begin] : {std::pair(101.0, 0U), std::pair(110.0, 10U)}) {
    Numbers values = Levels({{10, 100}, {1, level}});
    values[10].reconfigured = true;
    EXPECT_EQ(ChooseWindow(values, 0.05).history_begin, begin);
  }
}

}  // namespace
}  // namespace perfstream
