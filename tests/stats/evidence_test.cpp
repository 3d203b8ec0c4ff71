#include "stats/evidence.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "base/summary.h"
#include "noise.h"

namespace perfstream {
namespace {

using enum Conclusion;
using Values = std::vector<double>;
using Suite = std::vector<Comparison>;

Evidence Alone(const Comparison& comparison) { return Weigh({&comparison, 1})[0]; }

Suite MakeSuite(Noise& noise, size_t tests, size_t runs, double spread, double candidate = 100) {
  Suite suite(tests);
  for (Comparison& test : suite) {
    test = {noise.Values(runs, 100, spread), noise.Values(runs, candidate, spread)};
  }
  return suite;
}

// Each run is on a machine of its own speed.
Suite OnSharedRunners(Noise& noise) {
  Suite suite = MakeSuite(noise, 24, 10, 0.015);
  for (const auto side : {&Comparison::baseline, &Comparison::candidate}) {
    const std::vector<double> speeds = noise.Values(10, 1, 0.1);
    for (Comparison& test : suite) {
      for (size_t run = 0; run < speeds.size(); ++run) (test.*side)[run] *= speeds[run];
    }
  }
  return suite;
}

void Multiply(Comparison& test, double factor) {
  for (double& value : test.candidate) value *= factor;
}

int Failures(const Suite& suite) {
  return static_cast<int>(std::ranges::count(Weigh(suite), kLargeDrop, &Evidence::conclusion));
}

TEST(Weigh, AppliesTheLimitsAsTheyStandToSingleRuns) {
  EXPECT_EQ(Alone({{100}, {100}}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({{100}, {100.1}}).conclusion, kSmallDrop);
  EXPECT_EQ(Alone({{100}, {105}}).conclusion, kSmallDrop);
  EXPECT_EQ(Alone({{100}, {105.01}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{100}, {80}}).conclusion, kImproved);
  EXPECT_EQ(Alone({{60}, {57}, {}, true}).conclusion, kSmallDrop);
  EXPECT_EQ(Alone({{60}, {56.9}, {}, true}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{100}, {102}, {}, false, 0.02}).conclusion, kUnchanged);
  EXPECT_FALSE(Alone({{100}, {120}}).noise_known);
  EXPECT_EQ(Alone({{4}, {5}}).change, 0.25);
}

TEST(Weigh, JudgesOneRunByTheNoiseOfMany) {
  EXPECT_EQ(Alone({{100, 101, 99, 100, 101}, {110}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{100}, {110, 111, 109, 110, 111}}).conclusion, kLargeDrop);
  const Evidence noisy = Alone({{100, 115, 88, 108, 93}, {110}});
  EXPECT_EQ(noisy.conclusion, kUnchanged);
  EXPECT_TRUE(noisy.noise_known);
}

TEST(Weigh, IsUnsureWhereTooFewRunsAreAllWorse) {
  EXPECT_EQ(Alone({{1081, 1327}, {301}, {}, true}).conclusion, kUnsure);
  EXPECT_EQ(Alone({{100, 101, 99, 100, 102}, {103, 115}}).conclusion, kUnsure);
  EXPECT_EQ(Alone({{100, 101, 99, 100, 102}, {101, 115}}).conclusion, kUnchanged);
}

TEST(Weigh, FailsAClearDropOnFewRunsWhateverItsNeighbours) {
  Noise noise;
  for (const Comparison& drop :
       {Comparison{{99, 100, 101}, {109, 110, 111}}, Comparison{{100, 101}, {200, 202}}}) {
    EXPECT_EQ(Alone(drop).conclusion, kLargeDrop);
    for (const double spread : {0.0, 0.01, 0.05, 0.3}) {
      Suite suite = MakeSuite(noise, 30, drop.baseline.size(), spread);
      suite[0] = drop;
      EXPECT_EQ(Weigh(suite)[0].conclusion, kLargeDrop) << spread;
    }
  }
}

TEST(Weigh, FailsEveryTestWhenAllDropTogether) {
  Noise noise;
  EXPECT_EQ(Failures(MakeSuite(noise, 30, 3, 0.01, 110)), 30);
  Suite shared = OnSharedRunners(noise);
  for (Comparison& test : shared) Multiply(test, 1.4);
  EXPECT_EQ(Failures(shared), 24);
}

TEST(Weigh, WarnsAtThreePercentAndFailsAtSevenOnQuietData) {
  Noise noise;
  for (int trial = 0; trial < 50; ++trial) {
    Suite suite = MakeSuite(noise, 30, 5, 0.005);
    Multiply(suite[0], 1.03);
    Multiply(suite[1], 1.07);
    Multiply(suite[2], 0.9);
    const std::vector<Evidence> evidence = Weigh(suite);
    EXPECT_EQ(evidence[0].conclusion, kSmallDrop);
    EXPECT_EQ(evidence[1].conclusion, kLargeDrop);
    EXPECT_EQ(evidence[2].conclusion, kImproved);
  }
  EXPECT_EQ(Alone({{100, 101, 99}, {105, 106, 104}}).conclusion, kSmallDrop);
}

TEST(Weigh, HandlesCountsZerosAndNegativeValues) {
  EXPECT_EQ(Alone({{4, 4, 4}, {4, 4, 4}}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({{4, 4, 4}, {5, 5, 5}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{1000, 1000}, {1001, 1001}}).conclusion, kSmallDrop);
  EXPECT_EQ(Alone({{0, 0}, {0, 0}}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({{0}, {1}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{0, 0, 0}, {1, 1, 1}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{0, 0, 0}, {0, 1, 0}}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({{1, 1, 1}, {0, 0, 0}}).change, -1);
  EXPECT_EQ(Alone({{-100, -101, -99}, {-80, -81, -79}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{-100, -101, -99}, {-80, -81, -79}, {}, true}).conclusion, kImproved);
  EXPECT_EQ(Alone({{1e-300, 1.01e-300}, {1e300, 1.01e300}}).conclusion, kLargeDrop);
}

TEST(Weigh, IsNotFooledByACoarseClock) {
  Noise noise;
  int failed = 0;
  for (int trial = 0; trial < 100; ++trial) {
    Suite suite = MakeSuite(noise, 30, 3, 0.01);
    for (Comparison& test : suite) {
      for (double& value : test.baseline) value = value < 100 ? 3 : 4;
      for (double& value : test.candidate) value = value < 100 ? 3 : 4;
    }
    failed += Failures(suite) > 0;
  }
  EXPECT_LE(failed, 3);
}

TEST(Weigh, NeitherBlamesNorIsBlindedByOneWildRun) {
  Noise noise;
  Comparison test = MakeSuite(noise, 1, 10, 0.01)[0];
  test.candidate[3] = 1000;
  EXPECT_EQ(Alone(test).conclusion, kUnchanged);
  test.baseline[7] = 1000;
  Multiply(test, 1.2);
  EXPECT_EQ(Alone({{300, 100, 101, 99, 100}, {120, 121, 119, 120, 122}}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone(test).conclusion, kLargeDrop);
}

TEST(Weigh, SaysHowManyRunsANoisyTestNeeds) {
  Noise noise;
  const Evidence evidence = Alone({{100, 112, 90, 106, 94}, {104, 91, 113, 97, 109}});
  EXPECT_EQ(evidence.conclusion, kUnchanged);
  ASSERT_TRUE(evidence.too_noisy);
  EXPECT_FALSE(Alone(MakeSuite(noise, 1, evidence.runs_needed, 0.09)[0]).too_noisy);
  EXPECT_TRUE(Alone(MakeSuite(noise, 1, evidence.runs_needed / 4, 0.09)[0]).too_noisy);
}

TEST(Weigh, RarelyFailsAnUnchangedSuite) {
  Noise noise;
  for (const size_t tests : {1, 30}) {
    for (const double spread : {0.03, 0.06, 0.2}) {
      int failed = 0;
      for (int trial = 0; trial < 400; ++trial) {
        failed += Failures(MakeSuite(noise, tests, 3 + trial % 8, spread)) > 0;
      }
      EXPECT_LE(failed, 12) << tests << " tests, spread " << spread;
    }
  }
}

TEST(Weigh, GivesIntervalsThatCoverTheTruthAndAgreeWithTheFinding) {
  Noise noise;
  for (const size_t tests : {1, 20}) {
    size_t covered = 0;
    for (size_t trial = 0; trial < 2000 / tests; ++trial) {
      for (const Evidence& one : Weigh(MakeSuite(noise, tests, 3 + trial % 8, 0.04, 106))) {
        covered += one.low <= 0.06 && 0.06 <= one.high;
        EXPECT_EQ(one.conclusion == kUnchanged, one.low < 0 && one.high > 0);
      }
    }
    EXPECT_GE(covered, 1880U) << tests;
  }
}

TEST(Weigh, SeesThroughTheMachinesOfSharedRunners) {
  Noise noise;
  int caught = 0;
  int false_alarms = 0;
  int blamed_for_standing_still = 0;
  for (int trial = 0; trial < 100; ++trial) {
    Suite suite = OnSharedRunners(noise);
    false_alarms += Failures(suite) > 0;
    Multiply(suite[0], 1.1);
    caught += Weigh(suite)[0].conclusion == kLargeDrop;
    suite = OnSharedRunners(noise);
    for (size_t i = 1; i < suite.size(); ++i) Multiply(suite[i], 0.75);
    blamed_for_standing_still += Failures(suite);
  }
  EXPECT_GE(caught, 85);
  EXPECT_LE(false_alarms, 3);
  EXPECT_LE(blamed_for_standing_still, 3);
}

TEST(Weigh, LearnsNoiseAndLevelFromHistory) {
  Noise noise;
  const std::vector<double> quiet = noise.Values(20, 100, 0.01);
  EXPECT_EQ(Alone({{100}, {110}, quiet}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{100}, {110}, noise.Values(20, 100, 0.1)}).conclusion, kUnchanged);
  // A lucky baseline neither raises an alarm nor hides a drop.
  EXPECT_EQ(Alone({{80}, {100}, quiet}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({{80}, {110}, quiet}).conclusion, kLargeDrop);
  // A regression that was merged is not the next change's fault.
  EXPECT_EQ(Alone({{130}, {130.5}, quiet}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({{130}, {115}, quiet}).conclusion, kUnsure);
  EXPECT_EQ(Alone({{130}, {150}, quiet}).conclusion, kLargeDrop);
  EXPECT_EQ(Alone({{5}, {5}, {4, 4, 4, 4}}).conclusion, kUnchanged);
}

TEST(Weigh, KeepsItsFalseAlarmRateOverRepeatedLooks) {
  Noise noise;
  constexpr int kLooks = 30;
  for (const double candidate : {100, 115}) {
    int failed = 0;
    size_t runs = 0;
    for (int trial = 0; trial < 300; ++trial) {
      Comparison test;
      for (int look = 1; look <= kLooks; ++look) {
        test.baseline.push_back(noise.Values(1, 100, 0.05)[0]);
        test.candidate.push_back(noise.Values(1, candidate, 0.05)[0]);
        if (Weigh({&test, 1}, {look, kLooks})[0].settled) break;
      }
      failed += Alone(test).conclusion == kLargeDrop;
      runs += test.baseline.size();
    }
    EXPECT_NEAR(failed, candidate == 100 ? 0 : 300, 4);
    EXPECT_LT(runs, 300U * kLooks / 2);
  }
}

void AddRound(Comparison& test, double baseline, double candidate) {
  test.baseline.push_back(baseline);
  test.candidate.push_back(candidate);
  test.baseline_rounds.push_back(test.baseline.size());
  test.candidate_rounds = test.baseline_rounds;
}

TEST(Weigh, ComparesTheRunsOfEachRound) {
  Comparison test;
  for (const double speed : {100, 150, 80, 200, 120})
    AddRound(test, speed, speed * 1.1 + speed * speed / 1e5);
  EXPECT_EQ(Alone(test).conclusion, kLargeDrop);
  EXPECT_NEAR(Alone(test).change, 0.101, 0.001);
  // The rounds pair the runs, whatever their order.
  std::ranges::reverse(test.candidate);
  std::ranges::reverse(test.candidate_rounds);
  EXPECT_EQ(Alone(test).conclusion, kLargeDrop);
  // Rounds of another occasion pair nothing.
  test.candidate_rounds = {6, 7, 8, 9, 10};
  EXPECT_EQ(Alone(test).conclusion, kUnchanged);
}

TEST(Weigh, SeesThroughDriftInRoundsAndKeepsItsFalseAlarmRate) {
  Noise noise;
  int caught = 0;
  int alarms = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Comparison test;
    const int rounds = 3 + trial % 12;
    for (int round = 0; round < rounds; ++round) {
      const Values pair = noise.Values(2, 100 + (trial % 2) * 20.0 * round / rounds, 0.01);
      AddRound(test, pair[0], pair[1]);
    }
    alarms += Alone(test).conclusion > kUnchanged;
    Multiply(test, 1.1);
    caught += Alone(test).conclusion == kLargeDrop;
  }
  EXPECT_LE(alarms, 35);
  EXPECT_GE(caught, 970);
}

TEST(Weigh, SettlesAGainAndNeverTakesASlowdownForOne) {
  Noise noise;
  const auto until_settled = [&](double candidate) {
    Comparison test;
    Evidence evidence;
    for (int look = 1; look <= 40 && !evidence.settled; ++look) {
      AddRound(test, noise.Values(1, 100, 0.2)[0], noise.Values(1, candidate, 0.2)[0]);
      evidence = Weigh({&test, 1}, {look, 40})[0];
    }
    return evidence;
  };
  for (int trial = 0; trial < 100; ++trial) {
    const Evidence gain = until_settled(100 / 1.41);
    EXPECT_TRUE(gain.settled && gain.conclusion == kImproved && !gain.too_noisy) << trial;
    EXPECT_NE(until_settled(110).conclusion, kImproved) << trial;
  }
}

TEST(Weigh, AsksForTheRunsThatTheApparentChangeNeeds) {
  const Evidence evidence = Alone({{100, 160, 70, 130, 80}, {70, 115, 50, 90, 57}});
  ASSERT_TRUE(evidence.too_noisy);
  EXPECT_LT(evidence.runs_needed, 30);
  EXPECT_EQ(evidence.unseen, evidence.high);
}

TEST(Weigh, TakesOneTickForNoChangeAndSaysWhatItCouldHide) {
  const Evidence tick = Alone({.baseline = {0.02}, .candidate = {0.03}, .resolution = 0.01});
  EXPECT_EQ(tick.conclusion, kUnchanged);
  EXPECT_TRUE(tick.negligible && tick.too_noisy && tick.too_coarse);
  EXPECT_NEAR(tick.unseen, 1, 1e-9);
  const Evidence ties = Alone({.baseline = {2, 2, 2}, .candidate = {3, 3, 3}, .resolution = 1});
  EXPECT_EQ(ties.conclusion, kUnchanged);
  EXPECT_LE(ties.low, 0);
  EXPECT_EQ(Alone({.baseline = {3}, .candidate = {2}, .resolution = 1}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({.baseline = {0}, .candidate = {1}, .resolution = 1}).conclusion, kUnchanged);
  EXPECT_EQ(Alone({.baseline = {2}, .candidate = {4}, .resolution = 1}).conclusion, kLargeDrop);
  EXPECT_FALSE(Alone({.baseline = {100}, .candidate = {101}, .resolution = 1}).too_noisy);
}

TEST(Weigh, IgnoresAChangeWithinTheFloor) {
  const Evidence evidence = Alone({.baseline = {1}, .candidate = {1.5}, .floor = 0.5});
  EXPECT_EQ(evidence.conclusion, kUnchanged);
  EXPECT_TRUE(evidence.negligible && !evidence.too_noisy);
  EXPECT_EQ(Alone({.baseline = {1}, .candidate = {1.6}, .floor = 0.5}).conclusion, kLargeDrop);
}

TEST(Weigh, GivesOneChangeThatAgreesWithItsIntervalAndConclusion) {
  Noise noise;
  int of_medians = 0;
  for (int trial = 0; trial < 100; ++trial) {
    Suite suite = MakeSuite(noise, 10, 3 + trial % 8, 0.02, 95 + trial % 20);
    for (Comparison& test : suite) {
      // Half the suites have a second mode, at twice the time.
      for (double& value : test.candidate) value *= trial % 2 == 0 && noise.Uniform() < 0.4 ? 2 : 1;
    }
    const std::vector<Evidence> evidence = Weigh(suite);
    for (size_t i = 0; i < suite.size(); ++i) {
      const Evidence& one = evidence[i];
      EXPECT_TRUE(one.low <= one.change && one.change <= one.high);
      EXPECT_TRUE(one.conclusion < kUnsure || (one.change > 0.05 && one.low > 0));
      EXPECT_TRUE(one.conclusion != kSmallDrop || (one.change > 0 && one.change < 0.051));
      EXPECT_TRUE(one.conclusion != kImproved || one.high < 0);
      of_medians += std::abs(Median(suite[i].candidate) / one.baseline - 1 - one.change) < 1e-9;
    }
  }
  EXPECT_GE(of_medians, 850);
}

TEST(WeighOverall, CountsATickAsNoChange) {
  const Suite suite = {{.baseline = {2}, .candidate = {3}, .resolution = 1}, {{100}, {121}}};
  EXPECT_NEAR(WeighOverall(suite, 0, 0.05).value_or(OverallEvidence()).evidence.change, 0.1, 1e-9);
}

TEST(WeighOverall, IsTheGeometricMeanOfWorseningInEitherDirection) {
  // Twice the time, an eighth of the rate and four times the time. A zero has no ratio.
  const Suite suite = {{{1}, {2}}, {{80}, {10}, {}, true}, {{5}, {20}}, {{0}, {1}}};
  const OverallEvidence overall = WeighOverall(suite, 0, 0.05).value_or(OverallEvidence());
  EXPECT_EQ(overall.comparisons, 3U);
  EXPECT_NEAR(overall.evidence.change, 3, 1e-9);
  EXPECT_FALSE(WeighOverall({&suite[3], 1}, 0, 0.05));
}

TEST(WeighOverall, SeesASmallCommonChangeButNotInASharedMachinesNoise) {
  Noise noise;
  const auto fails = [](const Suite& suite) {
    return WeighOverall(suite, 0, 0.02).value_or(OverallEvidence()).evidence.conclusion ==
           kLargeDrop;
  };
  EXPECT_TRUE(fails(MakeSuite(noise, 30, 5, 0.03, 104)));
  int false_alarms = 0;
  for (int trial = 0; trial < 100; ++trial) false_alarms += fails(OnSharedRunners(noise));
  EXPECT_LE(false_alarms, 2);
}

TEST(Weigh, TakesVeryManyRuns) {
  Noise noise;
  const Evidence evidence = Alone(MakeSuite(noise, 1, 100000, 0.1, 102)[0]);
  EXPECT_EQ(evidence.conclusion, kSmallDrop);
  EXPECT_NEAR(evidence.change, 0.02, 0.002);
}

}  // namespace
}  // namespace perfstream
