#include "gate/metric_check.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "gate/wording.h"
#include "model/units.h"

namespace perfstream {
namespace {

// With the baseline and the candidate, these make the recent level that creep is judged by.
constexpr size_t kRecentCommits = 3;

}  // namespace

MetricCheck::MetricCheck(const Result& result, Metric& metric, Baseline baseline,
                         const CheckOptions& options, Doubts& doubts)
    : result_(result),
      metric_(metric),
      options_(options),
      limits_(
          options.policy.LimitsFor(result.test, metric.name, result.labels, result.former_test)),
      gated_(limits_.Gates(metric.better, metric.gated)),
      baseline_(std::move(baseline)) {
  const std::string statistic = limits_.statistic.Name();
  if (limits_.statistic.kind != Statistic::kMedian) verdict_.statistic = statistic;
  std::vector<double> values = RunsOf(result, metric, limits_.statistic).values;
  if (!std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); })) {
    Invalidate(fmt::format("a run has no finite {}", statistic), Entry("rule") + "gate = false\n");
    return;
  }
  verdict_.value = Median(values);
  verdict_.finding = Finding::kNew;
  verdict_.reason = "new: the baseline has no measurement of it on this machine";
  if (baseline_.result) Prepare(std::move(values), doubts);
}

void MetricCheck::Prepare(std::vector<double> values, Doubts& doubts) {
  const std::optional<double> factor = ConversionFactor(baseline_.metric->unit, metric_.unit);
  if (!factor) {
    if (!options_.policy.removed.For(id()).empty()) return;
    Invalidate(fmt::format("the baseline is in {} and this run in {}, which do not convert",
                           Quote(baseline_.metric->unit), Quote(metric_.unit)),
               Entry("removed"));
    doubts.Note(fmt::format("{}: {}: {}", result_.test, metric_.name, verdict_.reason));
    return;
  }
  const auto converted = [&](std::vector<double> from) {
    for (double& value : from) value *= *factor;
    std::erase_if(from, [](double value) { return !std::isfinite(value); });
    return from;
  };
  Comparison comparison{
      .baseline = converted(RunsOf(*baseline_.result, *baseline_.metric, limits_.statistic).values),
      .candidate = std::move(values),
      .history = converted(std::move(baseline_.history)),
      .higher_is_better = metric_.better == Better::kHigher,
      .warn_limit = limits_.warn / 100,
      .fail_limit = limits_.fail / 100};
  if (comparison.baseline.empty()) {
    baseline_ = {};
    return;
  }
  verdict_.baseline = Median(comparison.baseline);
  verdict_.baseline_runs = comparison.baseline.size();
  verdict_.baseline_labels = baseline_.result->labels;
  verdict_.baseline_commits = comparison.history.size() + 1;

  if (gated_ && !baseline_.distant.empty()) {
    const std::vector<double>& history = comparison.history;
    creep_ = std::make_unique<Comparison>(Comparison{
        .baseline = converted(baseline_.distant),
        .candidate = {history.end() - std::min(history.size(), kRecentCommits), history.end()},
        .higher_is_better = comparison.higher_is_better,
        .warn_limit = comparison.fail_limit,
        .fail_limit = comparison.fail_limit});
    creep_->candidate.insert(creep_->candidate.end(), {*verdict_.baseline, *verdict_.value});
  }
  change_ = std::move(comparison);
}

void MetricCheck::Invalidate(std::string reason, std::string remedy) {
  verdict_.grade = gated_ ? Grade::kFail : Grade::kPass;
  verdict_.finding = Finding::kInvalid;
  verdict_.reason = std::move(reason);
  if (gated_) verdict_.remedy = std::move(remedy);
}

void MetricCheck::JudgeChange(const Evidence& evidence) {
  if (evidence.against_history && std::isfinite(evidence.change) && evidence.change > -1) {
    verdict_.baseline = *verdict_.value / (1 + evidence.change);
  } else {
    verdict_.baseline_commits = 0;
  }
  // That of the two figures shown, which a reader can check. The finding rests on all the runs.
  const double difference = *verdict_.value - *verdict_.baseline;
  verdict_.change = difference == 0 ? 0 : difference * 100 / std::abs(*verdict_.baseline);
  if (evidence.noise_known) {
    verdict_.low = std::min(evidence.low * 100, *verdict_.change);
    verdict_.high = std::max(evidence.high * 100, *verdict_.change);
  }
  verdict_.reason = DescribeEvidence(evidence, verdict_, metric_, limits_);
  if (!gated_) {
    verdict_.finding = Finding::kUngated;
    verdict_.reason += "; not gated";
  } else if (evidence.conclusion == Conclusion::kImproved) {
    verdict_.finding = Finding::kImproved;
  } else if (evidence.conclusion == Conclusion::kUnchanged) {
    verdict_.finding = evidence.too_noisy ? Finding::kNoisy : Finding::kUnchanged;
  } else {
    verdict_.finding = Finding::kRegressed;
    verdict_.grade = evidence.conclusion == Conclusion::kLargeDrop ? Grade::kFail : Grade::kWarn;
  }
  ApplyAccepts(Worse(*verdict_.change));
  if (verdict_.grade == Grade::kFail) verdict_.remedy = RemedyForDrop();
}

void MetricCheck::ApplyAccepts(double worsening) {
  for (const Policy::Accept* entry : options_.policy.accepts.For(id())) {
    const Policy::Accept& accept = *entry;
    const bool spent = IsSpent(accept);
    if (spent) verdict_.accepted.push_back(accept.reason);
    if (verdict_.finding != Finding::kRegressed) continue;
    const std::string terms =
        fmt::format("up to {}% for {}", FormatExact(accept.up_to), Quote(accept.reason));
    if (spent) {
      verdict_.reason += "; the baseline already holds what was accepted, " + terms;
    } else if (worsening > accept.up_to + 1e-9) {
      verdict_.reason += "; more than was accepted, " + terms;
    } else {
      verdict_.grade = Grade::kPass;
      verdict_.finding = Finding::kAccepted;
      verdict_.reason += "; accepted " + terms;
      verdict_.accepted.push_back(accept.reason);
    }
  }
}

bool MetricCheck::IsSpent(const Policy::Accept& accept) const {
  if (const std::optional<double> from =
          accept.from ? accept.from->In(metric_.unit) : std::nullopt) {
    return Worse((*verdict_.baseline - *from) / std::abs(*from) * 100) >
           std::min(limits_.fail, accept.up_to / 2);
  }
  const Verdict* earlier = baseline_.metric->verdict.get();
  if (earlier &&
      std::count(earlier->accepted.begin(), earlier->accepted.end(), accept.reason) > 0) {
    return true;
  }
  const std::string_view commit = baseline_.result->labels.Get(label::kCommit);
  if (!options_.policy_at || commit.empty() || commit == result_.labels.Get(label::kCommit)) {
    return false;
  }
  const Policy* then = options_.policy_at(commit);
  return then && std::any_of(then->accepts.begin(), then->accepts.end(), [&](const auto& old) {
           return old.reason == accept.reason && old.subject.tests == accept.subject.tests;
         });
}

void MetricCheck::JudgeCreep(const Evidence& evidence) {
  const double reference = Median(creep_->baseline);
  const double change = (*verdict_.value - reference) / std::abs(reference) * 100;
  if (evidence.conclusion != Conclusion::kLargeDrop || Worse(change) <= limits_.fail ||
      verdict_.finding == Finding::kAccepted) {
    return;
  }
  verdict_.reason += fmt::format("; slow creep: {} since the distant reference, which was {}",
                                 FormatChange(change), FormatQuantity(reference, metric_.unit));
  if (verdict_.grade == Grade::kFail) return;
  verdict_.grade = Grade::kWarn;
  verdict_.finding = Finding::kCreep;
}

void MetricCheck::ApplyBudget(const std::optional<Quantity>& budget, bool is_max) {
  if (!budget || !verdict_.value || !gated_) return;
  const std::optional<double> bound = budget->In(metric_.unit);
  const std::string terms = fmt::format(
      "the budget of at {} {}", is_max ? "most" : "least",
      FormatQuantity(budget->value, budget->unit.empty() ? metric_.unit : budget->unit));
  if (!bound) {
    Invalidate(fmt::format("it is in {}, which does not convert to {}", Quote(metric_.unit), terms),
               Entry("rule") + "gate = false\n");
    return;
  }
  const double excess = is_max ? *verdict_.value - *bound : *bound - *verdict_.value;
  if (excess <= std::abs(*bound) * 1e-12) return;
  verdict_.reason = fmt::format("{} misses {}; {}", FormatQuantity(*verdict_.value, metric_.unit),
                                terms, verdict_.reason);
  verdict_.grade = Grade::kFail;
  verdict_.finding = Finding::kOverBudget;
  const double room = std::abs(*verdict_.value) * (is_max ? 0.02 : -0.02);
  verdict_.remedy +=
      fmt::format("{}{}{} = {}\n", verdict_.remedy.empty() ? "" : "\n", Entry("rule"),
                  is_max ? "max" : "min", PolicyQuantity(*verdict_.value + room, metric_.unit));
}

std::string MetricCheck::Entry(std::string_view kind) const {
  return PolicyEntry(kind, result_.test, metric_.name, options_.policy.machine.Of(result_.labels));
}

std::string MetricCheck::RemedyForDrop() const {
  // No percentage covers a rise from zero.
  if (!std::isfinite(*verdict_.change)) return Entry("rule") + "gate = false\n";
  // The next run will not give quite the same figure.
  double up_to = Worse(*verdict_.change) + 1;
  for (const std::optional<double>& end : {verdict_.low, verdict_.high}) {
    if (end && std::isfinite(*end)) up_to = std::max(up_to, Worse(*end));
  }
  return Entry("accept") + fmt::format("up_to = {:.0f}\nfrom = {}\nreason = \"intended\"\n",
                                       std::ceil(up_to - 1e-9),
                                       PolicyQuantity(*verdict_.baseline, metric_.unit));
}

void MetricCheck::Conclude() {
  ApplyBudget(limits_.min, false);
  ApplyBudget(limits_.max, true);
  metric_.verdict = std::make_shared<const Verdict>(std::move(verdict_));
}

}  // namespace perfstream
