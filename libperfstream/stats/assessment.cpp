#include "stats/assessment.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/summary.h"
#include "stats/distributions.h"

namespace perfstream {
namespace {

constexpr double kAlarmingLimits = 4;
constexpr double kFreedomOfOneRun = 6;
constexpr double kFreedomOfRepeats = 10;
constexpr double kSettledTail = 0.025;
constexpr size_t kRunsToSettle = 3;
constexpr size_t kRunsToSettleChange = 6;  // Enough for drift to show.
constexpr double kRunsToSettleEasily = 10;
constexpr double kRoundingMargin = 1 + 1e-9;

double Fraction(double baseline, double value) {
  if (value == baseline) return 0;
  return RoundedChange((value - baseline) / std::abs(baseline));
}

}  // namespace

Assessment::Assessment(const Comparison& comparison, const Scaled& values, const Shift& shift)
    : comparison_(&comparison), values_(&values), shift_(shift), p_(PValue(Freedom())) {}

void Assessment::Consider(const Shift& shift) {
  const Assessment other(*comparison_, *values_, shift);
  if (other.p_ < p_) *this = other;
}

void Assessment::ConsiderWithoutMachine(const Shift& shift) {
  const Assessment other(*comparison_, *values_, shift);
  if (Drop(shift_.size) <= 0 || !other.Exceeds(comparison_->fail_limit)) return;
  if (other.p_ >= kUnsureAllowance.test) return;
  const auto rank = [](const Assessment& one) { return std::pair(one.FailP(), one.p_); };
  if (!Exceeds(comparison_->fail_limit) || rank(other) < rank(*this)) *this = other;
}

// A run or two have the tails of the noise itself, which are heavier than those of a mean, however
// well the variance is known. A machine also strays by a few per cent for several runs in a row,
// though seldom by an alarming amount.
double Assessment::HeavyTailedFreedom() const {
  const bool history = shift_.source == Shift::Source::kHistory;
  if (values_->candidate.size() == 1 || (values_->baseline.size() == 1 && !history)) {
    return std::min(shift_.freedom, kFreedomOfOneRun);
  }
  return history && !IsAlarming() ? std::min(shift_.freedom, kFreedomOfRepeats) : shift_.freedom;
}

// A large drop from the history is unsure without that caution, because another run removes it.
double Assessment::Freedom() const {
  const bool large = shift_.source == Shift::Source::kHistory && Exceeds(comparison_->fail_limit);
  return large ? shift_.freedom : HeavyTailedFreedom();
}

double Assessment::PValue(double freedom) const {
  if (shift_.size == 0 || freedom <= 0) return 1;
  return shift_.cost * StudentTail(std::abs(shift_.size) / StandardError(shift_), freedom);
}

double Assessment::Margin(double tail) const {
  return StudentCritical(tail / shift_.cost, Freedom()) * StandardError(shift_);
}

// Real noise is furthest from normal where it is largest, so the noisiest tests get as little as a
// ninth of their share of the allowance. A history shows its own spikes, and needs no such guess.
double Assessment::FailP() const {
  if (!Exceeds(comparison_->fail_limit) || !shift_.may_fail) return 1;
  if (shift_.source == Shift::Source::kHistory) return PValue(HeavyTailedFreedom());
  const double scale = 0.4 * std::max(comparison_->fail_limit, kUsualLimit);
  const double noisiness = std::clamp(StandardError(shift_) / scale, 1.0, 3.0);
  return p_ * noisiness * noisiness;
}

bool Assessment::CouldCrossLimit() const {
  return shift_.freedom > 0 &&
         Drop(Worse() * Margin(kUnsureAllowance.test)) > comparison_->fail_limit;
}

bool Assessment::IsNegligibleShift(double size) const {
  return comparison_->IsNegligible(values_->Unscale(shift_.level + size) -
                                   values_->Unscale(shift_.level));
}

// Neither rounding nor a sliver of the noise carries a drop of exactly the limit over it.
bool Assessment::Exceeds(double limit) const {
  const double size = shift_.size - Worse() * 0.02 * StandardError(shift_);
  return Drop(size) > limit * kRoundingMargin && !IsNegligibleShift(size);
}

bool Assessment::IsAlarming() const {
  return Exceeds(kAlarmingLimits * std::max(comparison_->fail_limit, kUsualLimit));
}

// One or two runs on a side can hardly convince Student's t, however far apart the sides lie. If
// every run of the candidate is worse than every run of the baseline, weaker evidence asks for
// more.
bool Assessment::FewRunsLookWorse(double threshold) const {
  const size_t fewer = std::min(values_->baseline.size(), values_->candidate.size());
  if (fewer > 2 || shift_.source == Shift::Source::kHistory) return false;
  const auto [least, most] = std::ranges::minmax(values_->baseline);
  const auto is_worse = [&, end = Worse() > 0 ? most : least](double run) {
    return Worse() * (run - end) > 0;
  };
  const auto runs = static_cast<double>(values_->baseline.size() + values_->candidate.size());
  const double by_chance = fewer == 1 ? 1 / runs : 2 / (runs * (runs - 1));
  return std::ranges::all_of(values_->candidate, is_worse) &&
         (IsAlarming() || std::min(p_, by_chance) <= threshold);
}

Conclusion Assessment::SmallConclusion(double least_gain) const {
  if (Exceeds(comparison_->warn_limit)) return Conclusion::kSmallDrop;
  const bool gained = Drop(shift_.size) < -least_gain && !IsNegligibleShift(shift_.size);
  return gained ? Conclusion::kImproved : Conclusion::kUnchanged;
}

Evidence Assessment::Judge(const Thresholds& thresholds) const {
  Evidence evidence = shift_.freedom > 0 ? JudgeWithNoise(thresholds) : JudgeSingleRuns();
  ChooseChange(evidence);
  NoteResolution(evidence);
  return evidence;
}

Evidence Assessment::JudgeSingleRuns() const {
  const double change = Fraction(comparison_->baseline[0], comparison_->candidate[0]);
  const Conclusion conclusion =
      Exceeds(comparison_->fail_limit)
          ? Conclusion::kLargeDrop
          : SmallConclusion(std::min(comparison_->fail_limit, kUsualLimit));
  return {.conclusion = conclusion, .change = change, .low = change, .high = change};
}

Evidence Assessment::JudgeWithNoise(const Thresholds& thresholds) const {
  Evidence evidence{.change = Change(shift_.size), .noise_known = true};
  const bool large = Exceeds(comparison_->fail_limit);
  const bool fails = FailP() <= thresholds.fail && p_ <= kFailAllowance.test;
  double threshold = large ? std::max(thresholds.unsure, thresholds.confirm) : thresholds.confirm;
  if (IsAlarming()) {
    // Against history every unsure test costs another run, so the suite's size still has a say.
    const double relaxed = shift_.source == Shift::Source::kHistory ? 2 * thresholds.unsure : 1;
    threshold = std::max(threshold, std::min(relaxed, kUnsureAllowance.test));
  }
  if (fails) {
    evidence.conclusion = Conclusion::kLargeDrop;
    threshold = std::max(threshold, thresholds.fail);
  } else if (p_ <= threshold) {
    evidence.conclusion = large ? Conclusion::kUnsure : SmallConclusion(comparison_->warn_limit);
  } else if (large && FewRunsLookWorse(thresholds.unsure_of_few_runs)) {
    evidence.conclusion = Conclusion::kUnsure;
  }
  const double margin = Margin(std::min(threshold, kConfirmAllowance.test));
  evidence.low = Change(shift_.size - margin);
  evidence.high = Change(shift_.size + margin);
  if (!fails) NoteNoise(margin, evidence);
  evidence.settled = IsSettled(evidence.conclusion, thresholds);
  return evidence;
}

void Assessment::NoteNoise(double margin, Evidence& evidence) const {
  const double worst = shift_.size + Worse() * margin;
  if (Drop(worst) <= 0 || std::isinf(Drop(worst))) return;
  evidence.unseen = Drop(worst);
  const double limit = comparison_->fail_limit;
  const double reach = values_->logarithmic ? margin : Change(margin);
  if (limit <= 0 || reach <= limit || evidence.unseen <= limit || IsNegligibleShift(worst)) return;
  evidence.too_noisy = true;
  // Enough runs for the limit, or for a larger change that seems to be there, to stand some three
  // standard errors from zero.
  const double sought = std::max(limit * margin / reach, std::abs(shift_.size));
  const auto n = static_cast<double>(values_->baseline.size());
  const auto m = static_cast<double>(values_->candidate.size());
  const double runs = 2 / (1 / n + 1 / m) * std::pow(3 * StandardError(shift_) / sought, 2);
  evidence.runs_needed = static_cast<int>(std::min(std::max(runs, std::min(n, m)) + 2, 1e6));
}

// Every look is a further chance to stop on a fluke, so stopping takes stronger evidence than the
// verdict does: most of all for a failure or a gain, and in the first few runs.
bool Assessment::IsSettled(Conclusion conclusion, const Thresholds& thresholds) const {
  const size_t runs = std::min(values_->baseline.size(), values_->candidate.size());
  if (runs < kRunsToSettle) return false;
  if (shift_.variance == 0) return true;
  const double limit = comparison_->fail_limit * kRoundingMargin;
  if (conclusion == Conclusion::kLargeDrop) {
    return runs >= kRunsToSettleChange && !shift_.machine_removed &&
           FailP() <= thresholds.settle_failure &&
           Drop(shift_.size - Worse() * Margin(kSettledTail)) > limit;
  }
  if (conclusion == Conclusion::kImproved && runs < kRunsToSettleChange) return false;
  const double progress = std::min(static_cast<double>(runs) / kRunsToSettleEasily, 1.0);
  const double margin = Worse() * Margin(kSettledTail * progress * progress);
  const double worst = shift_.size + margin;
  if (Drop(worst) > limit && !IsNegligibleShift(worst)) return false;
  const bool looks_better =
      Drop(shift_.size) < -std::max(limit, kUsualLimit) && !IsNegligibleShift(shift_.size);
  if (!looks_better) return true;
  return runs >= kRunsToSettleChange && p_ <= std::min(thresholds.settle_gain, thresholds.confirm);
}

// Whether a reader who works out the change from these two figures finds it inside the interval,
// and on the side of each limit that the conclusion says.
bool Assessment::Supports(const Evidence& evidence, double baseline, double value) const {
  const double change = Fraction(baseline, value);
  if (change < evidence.low || change > evidence.high) return false;
  const double drop = comparison_->IsNegligible(value - baseline) ? 0 : Worse() * change;
  const auto exceeds = [&](double limit) { return drop > limit * kRoundingMargin; };
  switch (evidence.conclusion) {
    case Conclusion::kLargeDrop:
    case Conclusion::kUnsure:
      return exceeds(comparison_->fail_limit);
    case Conclusion::kSmallDrop:
      return exceeds(comparison_->warn_limit) && !exceeds(comparison_->fail_limit);
    case Conclusion::kImproved:
      return drop < 0;
    default:
      return (evidence.low <= 0 && evidence.high >= 0) || !exceeds(comparison_->warn_limit);
  }
}

// Users can check the two figures against their own data, so the change between them is given
// wherever it tells the truth. Elsewhere the estimate stays.
void Assessment::ChooseChange(Evidence& evidence) const {
  if (shift_.commits > 1) evidence.baseline_commits = shift_.commits;
  evidence.machine_removed = shift_.machine_removed;
  evidence.baseline = Median(comparison_->baseline);
  const double level = values_->Unscale(shift_.level);
  if (shift_.commits > 1 && Fraction(evidence.baseline, level) != 0) evidence.baseline = level;
  const double value = Median(comparison_->candidate);
  const bool plain = !evidence.noise_known || Supports(evidence, evidence.baseline, value);
  if (plain) evidence.change = Fraction(evidence.baseline, value);
  evidence.negligible = evidence.conclusion == Conclusion::kUnchanged && evidence.change != 0 &&
                        (plain ? comparison_->IsNegligible(value - evidence.baseline)
                               : IsNegligibleShift(shift_.size));
}

// Each figure may be half a tick from the truth, however often it is measured.
void Assessment::NoteResolution(Evidence& evidence) const {
  if (comparison_->resolution <= 0 || evidence.conclusion == Conclusion::kLargeDrop) return;
  const double tick = comparison_->resolution / std::abs(evidence.baseline);
  if (std::isinf(tick)) return;
  if (evidence.negligible && evidence.noise_known) {
    evidence.low = std::min(evidence.low, evidence.change - tick);
    evidence.high = std::max(evidence.high, evidence.change + tick);
  }
  const double limit = comparison_->fail_limit * kRoundingMargin;
  const double worst = Worse() * evidence.change + tick;
  const bool under_floor = worst * std::abs(evidence.baseline) <= comparison_->floor;
  if (tick <= limit || worst <= limit || under_floor) return;
  evidence.unseen = std::max(evidence.unseen, worst);
  evidence.too_noisy = evidence.too_coarse = true;
  evidence.runs_needed = 0;
}

}  // namespace perfstream
