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

MetricCheck::MetricCheck(const Result& result, Metric& metric, Baselines& baselines,
                         const CheckOptions& options)
    : result_(result),
      metric_(metric),
      options_(options),
      limits_(options.policy.LimitsFor(result.test, metric.name, result.labels)),
      gated_(limits_.Gates(metric.better, metric.gated)),
      baseline_(baselines.Nearest(result, metric.name)) {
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
  if (baseline_.result) Prepare(std::move(values), baselines);
}

void MetricCheck::Prepare(std::vector<double> values, Baselines& baselines) {
  if (!ConversionFactor(baseline_.metric->unit, metric_.unit)) {
    if (options_.policy.IsRemoved(result_.test, metric_.name, result_.labels)) return;
    Invalidate(fmt::format("the baseline is in {} and this run in {}, which do not convert",
                           Quote(baseline_.metric->unit), Quote(metric_.unit)),
               Entry("removed"));
    Warn(fmt::format("{}: {}: {}", result_.test, metric_.name, verdict_.reason));
    return;
  }
  Comparison comparison = limits_.Compare(ValuesIn(baseline_, limits_.statistic, metric_.unit),
                                          std::move(values), metric_.better);
  comparison.history =
      baselines.Earlier(baseline_, Role::kHistory, limits_.statistic, metric_.unit);
  if (comparison.baseline.empty()) {
    baseline_ = {};
    return;
  }
  verdict_.baseline = Median(comparison.baseline);
  verdict_.baseline_runs = comparison.baseline.size();
  verdict_.baseline_labels = baseline_.result->labels;

  std::vector<double> reference =
      baselines.Earlier(baseline_, Role::kReference, limits_.statistic, metric_.unit);
  if (gated_ && !reference.empty()) {
    const std::vector<double>& history = comparison.history;
    std::vector<double> recent(history.end() - std::min(history.size(), kRecentCommits),
                               history.end());
    recent.insert(recent.end(), {*verdict_.baseline, *verdict_.value});
    creep_ = Comparison{std::move(reference),        std::move(recent),     {},
                        comparison.higher_is_better, comparison.fail_limit, comparison.fail_limit};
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
  for (const Policy::Accept& accept : options_.policy.accepts) {
    if (!accept.subject.Matches(result_.test, metric_.name, result_.labels)) continue;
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
    return accept.IsHeldAt(Worse((*verdict_.baseline - *from) / std::abs(*from) * 100), limits_);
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
  const std::string baseline =
      change_ ? DescribeBaseline(baseline_.result->labels, result_.labels) : "";
  if (!baseline.empty()) verdict_.reason += "; " + baseline;
  metric_.verdict = std::make_shared<const Verdict>(std::move(verdict_));
}

}  // namespace perfstream
