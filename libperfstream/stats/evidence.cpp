#include "stats/evidence.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "base/summary.h"
#include "stats/distributions.h"
#include "stats/run_effects.h"
#include "stats/shift.h"

namespace perfstream {
namespace {

// One-sided chances that noise alone raises an alarm: in a whole suite, and in any one test.
struct Allowance {
  double suite;
  double test;
};
constexpr Allowance kFail{.suite = 0.025, .test = 0.01};
constexpr Allowance kConfirm{.suite = 0.04, .test = 0.025};
constexpr Allowance kLikely{.suite = 0.08, .test = 0.025};

constexpr double kUsualLimit = 0.05;
constexpr double kAlarmingLimits = 4;  // A drop of so many limits warns on its own evidence.
constexpr double kUnsharedCost = 4;
constexpr double kFreedomOfOneRun = 6;
constexpr double kSettledTail = 0.025;
constexpr size_t kRunsToSettle = 3;
constexpr size_t kRunsToSettleFailure = 6;  // Enough for drift to show.

// One way to estimate a test's shift. Every further way is a further chance of a false alarm, which
// `cost` pays for by multiplying the p-value.
struct Estimate {
  Shift shift;
  double cost = 1;
  bool machine_removed = false;
};

double PValue(const Estimate& estimate) {
  const Shift& shift = estimate.shift;
  if (shift.size == 0 || shift.freedom <= 0) return 1;
  return estimate.cost * StudentTail(std::abs(shift.size) / StandardError(shift), shift.freedom);
}

// The p-values below which a test fails, is confirmed to have changed, or has likely dropped.
struct Levels {
  double fail;
  double confirm;
  double likely;
  double settle;
};

// A comparison and the strongest estimate of it.
class Assessment {
 public:
  Assessment(const Comparison& comparison, const Scaled& values, const Estimate& estimate)
      : comparison_(&comparison), values_(&values), estimate_(estimate), p_(PValue(estimate)) {}

  void Consider(const Estimate& other) {
    const double p = PValue(other);
    if (p >= p_) return;
    estimate_ = other;
    p_ = p;
  }

  // The machine's doing is taken out only to show up a large drop that the plain estimate points
  // to.
  void ConsiderWithoutMachine(const Shift& shift) {
    if (estimate_.shift.against_history || Drop(estimate_.shift.size) <= 0) return;
    if (Drop(shift.size) <= comparison_->fail_limit) return;
    Assessment other(*comparison_, *values_, {.shift = shift, .machine_removed = true});
    if (other.p_ < kLikely.test && other.FailP() < FailP()) *this = other;
  }

  double p() const { return p_; }

  // Real noise is furthest from normal where it is largest, so the noisiest tests get as little as
  // a ninth of their share of the allowance.
  double FailP() const {
    if (!Exceeds(comparison_->fail_limit) || estimate_.shift.recovering) return 1;
    const double scale = 0.4 * std::max(comparison_->fail_limit, kUsualLimit);
    const double noisiness = std::clamp(StandardError(estimate_.shift) / scale, 1.0, 3.0);
    return p_ * noisiness * noisiness;
  }

  // Whether noise alone could well carry this test over its fail limit.
  bool CouldCrossLimit() const {
    return estimate_.shift.freedom > 0 &&
           Drop(Worse() * Margin(kLikely.test)) > comparison_->fail_limit;
  }

  Evidence Judge(const Levels& levels) const {
    if (estimate_.shift.freedom <= 0) return JudgeSingleRuns();
    Evidence evidence{.change = Change(estimate_.shift.size),
                      .noise_known = true,
                      .against_history = estimate_.shift.against_history,
                      .machine_removed = estimate_.machine_removed};
    const bool large = Exceeds(comparison_->fail_limit);
    const bool fails = FailP() <= levels.fail && p_ <= kFail.test;
    double level = large ? std::max(levels.likely, levels.confirm) : levels.confirm;
    if (Exceeds(kAlarmingLimits * std::max(comparison_->fail_limit, kUsualLimit))) {
      level = kLikely.test;
    }
    if (fails) {
      evidence.conclusion = Conclusion::kLargeDrop;
      level = std::max(level, levels.fail);
    } else if (p_ <= level) {
      evidence.conclusion = large ? Conclusion::kUnsure : SmallFinding(comparison_->warn_limit);
    }
    const double margin = Margin(std::min(level, kConfirm.test) / estimate_.cost);
    evidence.low = Change(estimate_.shift.size - margin);
    evidence.high = Change(estimate_.shift.size + margin);
    if (!fails && evidence.conclusion != Conclusion::kImproved) NoteNoise(margin, evidence);
    evidence.settled = Settled(fails, levels);
    evidence.unseen = Drop(Worse() * margin);
    return evidence;
  }

 private:
  double Worse() const { return comparison_->higher_is_better ? -1 : 1; }

  double Change(double size) const {
    if (size == 0) return 0;
    const double change =
        values_->logarithmic ? std::expm1(size) : size / std::abs(estimate_.shift.level);
    // From 4 to 5 is exactly a quarter, though the way there led through logarithms.
    return std::abs(change) < 1e3 ? std::round(change * 1e13) / 1e13 : change;
  }

  double Drop(double size) const { return Worse() * Change(size); }

  double Margin(double tail) const {
    return StudentCritical(tail, estimate_.shift.freedom) * StandardError(estimate_.shift);
  }

  // Neither rounding nor a sliver of the noise carries a drop of exactly the limit over it.
  bool Exceeds(double limit) const {
    const double sliver = 0.02 * StandardError(estimate_.shift);
    return Drop(estimate_.shift.size - Worse() * sliver) > limit * (1 + 1e-9);
  }

  Conclusion SmallFinding(double least_gain) const {
    if (Exceeds(comparison_->warn_limit)) return Conclusion::kSmallDrop;
    return Drop(estimate_.shift.size) < -least_gain ? Conclusion::kImproved
                                                    : Conclusion::kUnchanged;
  }

  Evidence JudgeSingleRuns() const {
    const double change = Change(estimate_.shift.size);
    const Conclusion conclusion =
        Exceeds(comparison_->fail_limit)
            ? Conclusion::kLargeDrop
            : SmallFinding(std::min(comparison_->fail_limit, kUsualLimit));
    return {.conclusion = conclusion, .change = change, .low = change, .high = change};
  }

  void NoteNoise(double margin, Evidence& evidence) const {
    const double limit = comparison_->fail_limit;
    const double reach = values_->logarithmic ? margin : Change(margin);
    if (limit <= 0 || reach <= limit || std::isinf(reach)) return;
    evidence.too_noisy = true;
    // Enough for the limit to stand some three standard errors from zero.
    const double error = reach / margin * StandardError(estimate_.shift);
    const auto n = static_cast<double>(values_->baseline.size());
    const auto m = static_cast<double>(values_->candidate.size());
    const double runs = 2 / (1 / n + 1 / m) * std::pow(3 * error / limit, 2);
    evidence.runs_needed = static_cast<int>(std::min(std::max(runs, std::min(n, m)) + 2, 1e6));
  }

  // Stopping at a pass can only remove false alarms. Stopping at a failure can add them, so that
  // takes far stronger evidence than the verdict does.
  bool Settled(bool fails, const Levels& levels) const {
    const size_t runs = std::min(values_->baseline.size(), values_->candidate.size());
    const bool exact = estimate_.shift.variance == 0;
    if (runs < (fails && !exact ? kRunsToSettleFailure : kRunsToSettle)) return false;
    const double margin = Worse() * Margin(kSettledTail);
    if (!fails) return Drop(estimate_.shift.size + margin) <= comparison_->fail_limit * (1 + 1e-9);
    return !estimate_.machine_removed && FailP() <= levels.settle &&
           Drop(estimate_.shift.size - margin) > comparison_->fail_limit;
  }

  const Comparison* comparison_;
  const Scaled* values_;
  Estimate estimate_;
  double p_;
};

// Benjamini and Hochberg's threshold. Where nothing changed it is as strict as Bonferroni's, but it
// relaxes when many tests changed together.
double SuiteLevel(std::vector<double> p_values, double allowance) {
  std::ranges::sort(p_values);
  const double share = allowance / static_cast<double>(p_values.size());
  size_t rank = p_values.size();
  while (rank > 1 && p_values[rank - 1] > share * static_cast<double>(rank)) --rank;
  return share * static_cast<double>(rank);
}

Levels ChooseLevels(std::span<const Assessment> assessments, std::span<const Shift> shifts,
                    Looks looks) {
  std::vector<double> any;
  std::vector<double> failing;
  double at_risk = 0;
  for (size_t i = 0; i < assessments.size(); ++i) {
    if (shifts[i].variance == 0) continue;  // Exact counts raise no false alarms.
    any.push_back(assessments[i].p());
    failing.push_back(assessments[i].FailP());
    if (assessments[i].CouldCrossLimit()) ++at_risk;
  }
  if (any.empty()) any = failing = {1};
  const double each = std::min(kFail.test, kFail.suite / static_cast<double>(any.size()));
  return {.fail = SuiteLevel(failing, kFail.suite),
          .confirm = std::min(kConfirm.test, SuiteLevel(any, kConfirm.suite)),
          .likely = std::min(kLikely.test, kLikely.suite / std::max(at_risk, 1.0)),
          .settle = each / (2 * std::max(looks.planned, looks.index))};
}

// Small whole numbers, of which one step is over the usual limit. No allocation at all is exact.
bool IsCoarse(const Comparison& comparison) {
  const auto coarse = [](double x) { return x == std::round(x) && std::abs(x) * kUsualLimit <= 1; };
  return std::ranges::all_of(comparison.baseline, coarse) &&
         std::ranges::all_of(comparison.candidate, coarse) &&
         std::ranges::any_of(comparison.baseline, [](double x) { return x != 0; });
}

// Where most such tests flicker between neighbouring values, they come from a coarse clock and are
// not counts, and runs that happen to tie are no proof of a quiet test.
void AllowForCoarseValues(std::span<const Comparison> suite, std::span<const Scaled> values,
                          std::span<Shift> shifts) {
  std::vector<std::pair<Shift*, double>> coarse;  // With the square of one step, on its scale.
  std::vector<double> variances;
  for (size_t i = 0; i < suite.size(); ++i) {
    if (shifts[i].freedom <= 0 || shifts[i].against_history || !IsCoarse(suite[i])) continue;
    const double step = 1 / (values[i].logarithmic ? Mean(suite[i].baseline) : values[i].unit);
    coarse.emplace_back(&shifts[i], step * step);
    variances.push_back(shifts[i].variance / (step * step));
  }
  if (coarse.size() < 5) return;
  const double usual = std::min(Median(variances), 0.25);  // That of a fair coin.
  for (const auto& [shift, step] : coarse)
    shift->variance = std::max(shift->variance, usual * step);
}

std::vector<Shift> WithSharedVariance(std::span<const Scaled> values, std::vector<Shift> shifts) {
  std::vector<Shift*> noisy;
  for (size_t i = 0; i < shifts.size(); ++i) {
    if (values[i].logarithmic && shifts[i].variance > 0) noisy.push_back(&shifts[i]);
  }
  ShareVariance(noisy);
  return shifts;
}

// A single run has the tails of the noise itself, which are heavier than a mean's however well the
// variance is known.
Shift WithTailsOfRuns(Shift shift, const Scaled& values) {
  if (values.baseline.size() == 1 || values.candidate.size() == 1) {
    shift.freedom = std::min(shift.freedom, kFreedomOfOneRun);
  }
  return shift;
}

void ConsiderRunEffects(std::span<const Scaled> values, std::span<Assessment> assessments) {
  std::vector<std::optional<Shift>> shifts = ShiftsWithoutRunEffects(values);
  std::vector<Shift*> found;
  for (std::optional<Shift>& shift : shifts) {
    if (shift) found.push_back(&*shift);
  }
  ShareVariance(found);
  for (size_t i = 0; i < assessments.size(); ++i) {
    if (const std::optional<Shift>& shift = shifts[i])
      assessments[i].ConsiderWithoutMachine(*shift);
  }
}

}  // namespace

std::vector<Evidence> Weigh(std::span<const Comparison> suite, Looks looks) {
  std::vector<Scaled> values;
  std::vector<Shift> shifts;
  for (const Comparison& comparison : suite) {
    if (comparison.baseline.empty() || comparison.candidate.empty()) {
      throw std::invalid_argument("a comparison needs a run on each side");
    }
    values.push_back(Scale(comparison));
    shifts.push_back(EstimateShift(values.back(), comparison.higher_is_better));
  }
  AllowForCoarseValues(suite, values, shifts);
  const std::vector<Shift> shared = WithSharedVariance(values, shifts);

  std::vector<Assessment> assessments;
  for (size_t i = 0; i < suite.size(); ++i) {
    assessments.emplace_back(suite[i], values[i],
                             Estimate{.shift = WithTailsOfRuns(shared[i], values[i])});
    // A quiet test must not be drowned by noisy neighbours.
    assessments.back().Consider(
        {.shift = WithTailsOfRuns(shifts[i], values[i]), .cost = kUnsharedCost});
  }
  ConsiderRunEffects(values, assessments);

  const Levels levels = ChooseLevels(assessments, shifts, looks);
  std::vector<Evidence> evidence;
  evidence.reserve(assessments.size());
  for (size_t i = 0; i < suite.size(); ++i) {
    Evidence& one = evidence.emplace_back(assessments[i].Judge(levels));
    one.baseline = Median(suite[i].baseline);
    if (!one.against_history || !std::isfinite(one.change) || one.change <= -1) continue;
    one.baseline = Median(suite[i].candidate) / (1 + one.change);
    one.baseline_commits = suite[i].history.size() + 1;
  }
  return evidence;
}

}  // namespace perfstream
