#include "stats/evidence.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "base/summary.h"
#include "stats/assessment.h"
#include "stats/distributions.h"
#include "stats/history_shift.h"
#include "stats/run_effects.h"
#include "stats/shift.h"

namespace perfstream {
namespace {

constexpr double kUnsharedCost = 4;
constexpr double kFreedomToTrustRounds = 7;
constexpr double kChoiceCost = 1.5;

// Pairs halve the degrees of freedom, which matters when there are few. Those are used only if they
// give the narrower interval, and the choice is paid for.
Shift ChooseShift(const Comparison& comparison, const Scaled& values,
                  const HistoryShifts& history) {
  const std::optional<Shift> rounds = ShiftOfRounds(comparison, values);
  if (!rounds && history.plain) return *history.plain;
  if (rounds && rounds->freedom >= kFreedomToTrustRounds) return *rounds;
  Shift shift = ShiftOfRuns(values.baseline, values.candidate);
  if (!rounds) return shift;
  const auto margin = [](const Shift& one) {
    return StudentCritical(kFailAllowance.test, one.freedom) * StandardError(one);
  };
  if (margin(*rounds) < margin(shift)) shift = *rounds;
  shift.cost = kChoiceCost;
  return shift;
}

// Benjamini and Hochberg's threshold. Where nothing changed it is as strict as Bonferroni's, but it
// relaxes when many tests changed together.
double SuiteThreshold(std::vector<double> p_values, double allowance) {
  std::ranges::sort(p_values);
  const double share = allowance / static_cast<double>(p_values.size());
  size_t rank = p_values.size();
  while (rank > 1 && p_values[rank - 1] > share * static_cast<double>(rank)) --rank;
  return share * static_cast<double>(rank);
}

Thresholds ChooseThresholds(std::span<const Assessment> assessments, std::span<const Shift> shifts,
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
  const double each =
      std::min(kFailAllowance.test, kFailAllowance.suite / static_cast<double>(any.size()));
  const int planned = std::max(looks.planned, looks.index);
  return {
      .fail = SuiteThreshold(failing, kFailAllowance.suite),
      .confirm = std::min(kConfirmAllowance.test, SuiteThreshold(any, kConfirmAllowance.suite)),
      .unsure = std::min(kUnsureAllowance.test, kUnsureAllowance.suite / std::max(at_risk, 1.0)),
      .unsure_of_few_runs = kUnsureAllowance.suite / std::max(at_risk, 1.0),
      .settle_failure = each / (2 * planned),
      .settle_gain = kConfirmAllowance.test / planned};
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
    if (shifts[i].freedom <= 0 || shifts[i].source == Shift::Source::kHistory ||
        !IsCoarse(suite[i]))
      continue;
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

// What the machine did to the whole suite shows in the history if there is one, else in the runs.
void ConsiderMachine(std::span<const Scaled> values, std::span<const Shift> plain,
                     std::span<const HistoryShifts> history, std::span<Assessment> assessments) {
  std::vector<std::optional<Shift>> from_runs = ShiftsWithoutRunEffects(values);
  std::vector<Shift*> found;
  for (std::optional<Shift>& shift : from_runs) {
    if (shift) found.push_back(&*shift);
  }
  ShareVariance(found);
  for (size_t i = 0; i < assessments.size(); ++i) {
    const std::optional<Shift>& shift =
        plain[i].source == Shift::Source::kHistory ? history[i].without_machine : from_runs[i];
    if (shift) assessments[i].ConsiderWithoutMachine(*shift);
  }
}

}  // namespace

bool Comparison::IsNegligible(double difference) const {
  const double least = std::max(resolution, floor);
  return least > 0 && std::abs(difference) <= least * (1 + 1e-6);  // 0.03 - 0.02 is not quite 0.01.
}

std::vector<Evidence> Weigh(std::span<const Comparison> suite, Looks looks) {
  std::vector<Scaled> values;
  values.reserve(suite.size());
  for (const Comparison& comparison : suite) {
    if (comparison.baseline.empty() || comparison.candidate.empty()) {
      throw std::invalid_argument("a comparison needs a run on each side");
    }
    values.push_back(Scale(comparison));
  }
  const std::vector<HistoryShifts> history = ShiftsFromHistory(suite, values);
  std::vector<Shift> shifts;
  shifts.reserve(suite.size());
  for (size_t i = 0; i < suite.size(); ++i) {
    shifts.push_back(ChooseShift(suite[i], values[i], history[i]));
  }
  AllowForCoarseValues(suite, values, shifts);
  const std::vector<Shift> shared = WithSharedVariance(values, shifts);

  std::vector<Assessment> assessments;
  assessments.reserve(suite.size());
  for (size_t i = 0; i < suite.size(); ++i) {
    // A quiet test must not be drowned by noisy neighbours, so it may also stand on its own.
    Shift unshared = shifts[i];
    unshared.cost *= kUnsharedCost;
    assessments.emplace_back(suite[i], values[i], shared[i]).Consider(unshared);
  }
  ConsiderMachine(values, shifts, history, assessments);

  const Thresholds thresholds = ChooseThresholds(assessments, shifts, looks);
  std::vector<Evidence> evidence;
  evidence.reserve(suite.size());
  for (const Assessment& one : assessments) evidence.push_back(one.Judge(thresholds));
  return evidence;
}

}  // namespace perfstream
