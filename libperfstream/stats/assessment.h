// One comparison on its way from estimates to a conclusion.
//
// A comparison may be estimated in several ways, and the most convincing estimate decides. The
// conclusion and the interval come from that one estimate, and the change that users see has to
// agree with both. Showing the change of the medians regardless was rejected: with two modes in the
// noise they can differ by 98% where the evidence says 25%.

#pragma once

#include "stats/evidence.h"
#include "stats/shift.h"

namespace perfstream {

// One-sided chances that noise alone raises an alarm: in a whole suite, and in any one test.
struct Allowance {
  double suite;
  double test;
};
constexpr Allowance kFailAllowance{.suite = 0.025, .test = 0.01};
constexpr Allowance kConfirmAllowance{.suite = 0.04, .test = 0.025};
constexpr Allowance kUnsureAllowance{.suite = 0.08, .test = 0.025};

constexpr double kUsualLimit = 0.05;

// The p-values up to which each conclusion is drawn, given the rest of the suite.
struct Thresholds {
  double fail;
  double confirm;  // That a test changed at all.
  double unsure;
  double unsure_of_few_runs;
  double settle_failure;
  double settle_gain;
};

class Assessment {
 public:
  // The comparison and its values have to outlive this.
  Assessment(const Comparison& comparison, const Scaled& values, const Shift& shift);

  // Each takes another estimate in place of the present one, if it is more convincing.
  void Consider(const Shift& shift);
  // The machine's doing is taken out only to show up a large drop that the plain estimate points
  // to.
  void ConsiderWithoutMachine(const Shift& shift);

  double p() const { return p_; }
  // The p-value for failing, which allows for noise that is not normal. It is 1 within the limit.
  double FailP() const;
  // Whether noise alone could well carry this test over its fail limit.
  bool CouldCrossLimit() const;

  Evidence Judge(const Thresholds& thresholds) const;

 private:
  double Worse() const { return comparison_->higher_is_better ? -1 : 1; }
  double Change(double size) const { return values_->Change(shift_.level, size); }
  double Drop(double size) const { return Worse() * Change(size); }
  double HeavyTailedFreedom() const;
  double Freedom() const;
  double PValue(double freedom) const;
  double Margin(double tail) const;
  bool IsNegligibleShift(double size) const;
  bool Exceeds(double limit) const;
  bool IsAlarming() const;
  bool FewRunsLookWorse(double threshold) const;
  Conclusion SmallConclusion(double least_gain) const;
  Evidence JudgeSingleRuns() const;
  Evidence JudgeWithNoise(const Thresholds& thresholds) const;
  void NoteNoise(double margin, Evidence& evidence) const;
  bool IsSettled(Conclusion conclusion, const Thresholds& thresholds) const;
  bool Supports(const Evidence& evidence, double baseline, double value) const;
  void ChooseChange(Evidence& evidence) const;
  void NoteResolution(Evidence& evidence) const;

  const Comparison* comparison_;
  const Scaled* values_;
  Shift shift_;
  double p_;
};

}  // namespace perfstream
