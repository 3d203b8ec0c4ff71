#include "gate/wording.h"

#include <cmath>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

std::string Movement(const Verdict& verdict, const Metric& metric) {
  const std::string subject = verdict.statistic.empty() ? "" : verdict.statistic + " ";
  const std::string to = FormatQuantity(*verdict.value, metric.unit);
  if (*verdict.change == 0) return fmt::format("{}stayed at {}", subject, to);
  std::string text = subject + (*verdict.change > 0 ? "rose" : "fell");
  if (std::isfinite(*verdict.change)) {
    text += " " + FormatChange(*verdict.change).substr(1);
    if (verdict.low && verdict.high) {
      text += fmt::format(" ({} to {})", FormatChange(*verdict.low), FormatChange(*verdict.high));
    }
  }
  return fmt::format("{}, from {} to {}", text, FormatQuantity(*verdict.baseline, metric.unit), to);
}

std::string Judgement(const Evidence& evidence, const Limits& limits) {
  const std::string limit = "the limit of " + FormatExact(limits.fail) + "%";
  switch (evidence.conclusion) {
    case Conclusion::kLargeDrop:
      return "worse by more than " + limit;
    case Conclusion::kUnsure:
      return "probably worse by more than " + limit + ", which more runs would settle";
    case Conclusion::kSmallDrop:
      return "worse, but not clearly by more than " + limit;
    case Conclusion::kImproved:
      return "better";
    default:
      if (evidence.too_noisy) return "too noisy to tell";
      return evidence.noise_known && limits.warn == 0 ? "within the noise" : "within the limits";
  }
}

}  // namespace

std::string DescribeEvidence(const Evidence& evidence, const Verdict& verdict, const Metric& metric,
                             const Limits& limits) {
  std::string text = Movement(verdict, metric);
  if (metric.better == Better::kNeither) return text;
  text += ": " + Judgement(evidence, limits);
  if (evidence.conclusion != Conclusion::kUnchanged &&
      std::abs(evidence.change * 100 - *verdict.change) > std::abs(*verdict.change) / 4) {
    text += fmt::format(", since all the runs together put it at {}",
                        FormatChange(evidence.change * 100));
  }
  if (evidence.machine_removed) text += ", allowing for the machine's effect on the whole suite";
  return text;
}

}  // namespace perfstream
