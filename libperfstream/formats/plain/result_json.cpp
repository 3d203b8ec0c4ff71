#include "formats/plain/result_json.h"

#include <optional>

#include "base/encoding.h"
#include "base/number.h"
#include "formats/common/resolution.h"

namespace perfstream {
namespace {

JsonObject SummaryJson(const Summary& summary) {
  JsonObject percentiles;
  for (const Summary::Percentile& percentile : summary.percentiles) {
    percentiles.Add(FormatExact(percentile.rank), percentile.value);
  }
  return JsonObject()
      .AddIfAny("n", summary.n)
      .AddIfAny("median", summary.median)
      .AddIfAny("mean", summary.mean)
      .AddIfAny("min", summary.min)
      .AddIfAny("max", summary.max)
      .AddIfAny("stddev", summary.stddev)
      .AddIfAny("percentiles", percentiles);
}

JsonObject VerdictJson(const Verdict& verdict) {
  return JsonObject()
      .Add("grade", Name(verdict.grade))
      .AddIfAny("finding", verdict.FindingWord())
      .AddIfAny("reason", verdict.reason)
      .AddIfAny("baseline", verdict.baseline)
      .AddIfAny("value", verdict.value)
      .AddIfAny("statistic", verdict.statistic)
      .AddIfAny("change", verdict.change)
      .AddIfAny("low", verdict.low)
      .AddIfAny("high", verdict.high)
      .AddIfAny("unseen", verdict.unseen)
      .AddIfAny("baseline_runs", verdict.baseline_runs)
      .AddIfAny("baseline_commits", verdict.baseline_commits)
      .AddIfAny("baseline_labels", LabelsJson(verdict.baseline_labels))
      .AddIfAny("remedy", verdict.remedy)
      .AddIfAny("policy_file", verdict.policy_file)
      .AddIfAny("accepted", verdict.accepted);
}

// What a reader infers from our digits, and so need not be told.
double ResolutionAsWritten(const Metric& metric) {
  if (metric.resolution == 0) return 0;
  double finest = 0;
  const auto add = [&](std::optional<double> value) {
    if (value) finest = FinerOf(finest, ResolutionOf(FormatExact(*value), metric.unit));
  };
  for (const double sample : metric.samples) add(sample);
  if (metric.summary) {
    add(metric.summary->median);
    add(metric.summary->mean);
  }
  return finest;
}

JsonObject MetricJson(const Metric& metric) {
  JsonObject json;
  json.Add("name", metric.name).Add("unit", metric.unit).Add("better", Name(metric.better));
  if (!metric.gated) json.Add("gated", false);
  json.AddIfAny("samples", metric.samples);
  if (metric.resolution != ResolutionAsWritten(metric))
    json.AddIfAny("resolution", metric.resolution);
  if (metric.summary) json.Add("summary", SummaryJson(*metric.summary));
  if (metric.verdict) json.Add("verdict", VerdictJson(*metric.verdict));
  return json;
}

JsonObject CauseJson(const Cause& cause) {
  return JsonObject()
      .Add("function", cause.function)
      .AddIfAny("file", cause.file)
      .AddIfAny("line", cause.line)
      .Add("change", cause.change)
      .Add("significant", cause.significant)
      .Add("blamed", cause.blamed)
      .AddIfAny("spent_in", cause.spent_in)
      .AddIfAny("diff", cause.diff)
      .AddIfAny("in_project", cause.in_project);
}

JsonObject ExplanationJson(const Explanation& explanation) {
  JsonArray causes;
  for (const Cause& cause : explanation.causes) causes.Add(CauseJson(cause));
  return JsonObject()
      .Add("unit", explanation.unit)
      .Add("baseline", explanation.baseline)
      .Add("value", explanation.value)
      .Add("causes", causes)
      .AddIfAny("notes", explanation.notes)
      .AddIfAny("stacks", EncodeBase64(explanation.stacks));
}

}  // namespace

JsonObject LabelsJson(const Labels& labels) {
  JsonObject json;
  for (const Label& label : labels.all()) json.Add(label.key, label.value);
  return json;
}

std::string ResultJson(const Result& result) {
  // A run's results share their labels.
  thread_local Labels labels;
  thread_local JsonObject labels_json;
  if (labels != result.labels) labels_json = LabelsJson(labels = result.labels);
  JsonArray metrics;
  for (const Metric& metric : result.metrics) metrics.Add(MetricJson(metric));
  JsonArray profiles;
  for (const std::string& profile : result.profiles) profiles.Add(EncodeBase64(profile));
  return JsonObject()
             .Add("test", result.test)
             .AddIfAny("former_test", result.former_test)
             .Add("status", Name(result.status))
             .AddIfAny("reason", result.MeasurementFailed() ? FailureText(result) : result.reason)
             .AddIfAny("run", result.run)
             .AddIfAny("ordinal", result.run.empty() ? std::nullopt : std::optional(result.ordinal))
             .AddIfAny("round", result.round)
             .AddIfAny("suite", result.suite)
             .AddIfAny("origin", result.origin)
             .AddIfAny("role", result.role == Role::kCandidate ? "" : Name(result.role))
             .Add("labels", labels_json)
             .AddIfAny("tags", result.envelope.tags)
             .Add("metrics", metrics)
             .AddIfAny("profiles", profiles)
             .AddIfAny("explanation",
                       result.explanation ? ExplanationJson(*result.explanation) : JsonObject())
             .text() +
         '\n';
}

}  // namespace perfstream
