#include "convert.h"

#include <cmath>

#include "model/runs.h"

namespace perfstream {

struct results::Result::Rest {
  perfstream::Result whole;
};

namespace {

results::Status PublicStatus(const Result& result) {
  if (result.MeasurementFailed()) return results::Status::kFail;
  return result.status == Status::kSuccess ? results::Status::kSuccess : results::Status::kSkip;
}

results::Metric PublicMetric(const Metric& metric) {
  results::Metric shown{metric.name, metric.unit, metric.samples,
                        static_cast<results::Better>(metric.better), metric.gated};
  if (const double median = ValueOf(metric); !std::isnan(median)) shown.median = median;
  if (const auto& verdict = metric.verdict) {
    shown.verdict = {static_cast<results::Grade>(verdict->grade), verdict->reason, verdict->change};
  }
  return shown;
}

}  // namespace

results::Result ToPublic(const Result& result) {
  results::Result shown{.test = result.test,
                        .status = PublicStatus(result),
                        .reason = result.reason,
                        .run = result.run,
                        .ordinal = result.ordinal};
  for (const Metric& metric : result.metrics) shown.metrics.push_back(PublicMetric(metric));
  for (const auto& [key, value] : result.labels.all()) shown.labels[key] = value;
  shown.rest = std::make_shared<results::Result::Rest>(results::Result::Rest{result});
  return shown;
}

Result FromPublic(const results::Result& result) {
  const Result original = result.rest ? result.rest->whole : Result{};
  Result whole = original;
  whole.test = result.test;
  if (result.status != PublicStatus(original)) whole.status = static_cast<Status>(result.status);
  whole.reason = result.reason;
  whole.run = result.run;
  whole.ordinal = result.ordinal;

  std::vector<Label> changes;
  for (const Label& old : original.labels.all()) changes.push_back({old.key, ""});
  for (const auto& [key, value] : result.labels) changes.push_back(ParseLabel(key + "=" + value));
  whole.labels = original.labels.With(changes);

  whole.metrics.clear();
  for (const results::Metric& shown : result.metrics) {
    const Metric* before = original.FindMetric(shown.name);
    Metric& metric = whole.metrics.emplace_back(before != nullptr ? *before : Metric{shown.name});
    metric.unit = shown.unit;
    metric.samples = shown.samples;
    metric.better = static_cast<Better>(shown.better);
    metric.gated = shown.gated;
  }
  return whole;
}

}  // namespace perfstream
