#include "render/result_json.h"

#include "base/number.h"
#include "base/text.h"
#include "render/escape.h"

namespace perfstream {
namespace {

// Leaves out members that are empty.
class Object {
 public:
  explicit Object(size_t likely_size = 256) { text_.reserve(likely_size); }

  Object& Raw(std::string_view key, std::string_view json) {
    if (!json.empty()) Start(key) += json;
    return *this;
  }
  Object& Text(std::string_view key, std::string_view text) {
    if (!text.empty()) AppendQuoted(text, Start(key));
    return *this;
  }
  Object& Number(std::string_view key, std::optional<double> number) {
    return number ? Raw(key, JsonNumber(*number)) : *this;
  }
  std::string Close() { return std::move(text_ += '}'); }

 private:
  std::string& Start(std::string_view key) {
    if (text_.size() > 1) text_ += ", ";
    AppendQuoted(key, text_);
    return text_ += ": ";
  }

  std::string text_ = "{";
};

template <typename Item, typename ToJson>
std::string List(const std::vector<Item>& items, ToJson to_json) {
  std::string list;
  for (const Item& item : items) list.append(list.empty() ? "[" : ", ").append(to_json(item));
  return list.empty() ? list : list + "]";
}

std::string SummaryJson(const Summary& summary) {
  Object percentiles;
  for (const Summary::Percentile& percentile : summary.percentiles) {
    percentiles.Number(FormatExact(percentile.rank), percentile.value);
  }
  return Object()
      .Raw("n", summary.n > 0 ? std::to_string(summary.n) : "")
      .Number("median", summary.median)
      .Number("mean", summary.mean)
      .Number("min", summary.min)
      .Number("max", summary.max)
      .Number("stddev", summary.stddev)
      .Raw("percentiles", summary.percentiles.empty() ? "" : percentiles.Close())
      .Close();
}

std::string VerdictJson(const Verdict& verdict) {
  return Object()
      .Text("grade", Name(verdict.grade))
      .Text("finding", verdict.FindingWord())
      .Text("reason", verdict.reason)
      .Number("baseline", verdict.baseline)
      .Number("value", verdict.value)
      .Text("statistic", verdict.statistic)
      .Number("change", verdict.change)
      .Number("low", verdict.low)
      .Number("high", verdict.high)
      .Raw("baseline_runs", verdict.baseline_runs > 0 ? std::to_string(verdict.baseline_runs) : "")
      .Raw("baseline_labels",
           verdict.baseline_labels.empty() ? "" : LabelsJson(verdict.baseline_labels))
      .Text("remedy", verdict.remedy)
      .Raw("accepted", List(verdict.accepted, JsonString))
      .Close();
}

std::string MetricJson(const Metric& metric) {
  return Object()
      .Raw("name", JsonString(metric.name))
      .Raw("unit", JsonString(metric.unit))
      .Text("better", Name(metric.better))
      .Raw("gated", metric.gated ? "" : "false")
      .Raw("samples", List(metric.samples, JsonNumber))
      .Raw("summary", metric.summary ? SummaryJson(*metric.summary) : "")
      .Raw("verdict", metric.verdict ? VerdictJson(*metric.verdict) : "")
      .Close();
}

}  // namespace

std::string LabelsJson(const Labels& labels) {
  Object object;
  for (const Label& label : labels.all()) object.Text(label.key, label.value);
  return object.Close();
}

std::string ResultJson(const Result& result) {
  // A run's results share their labels.
  thread_local Labels labels;
  thread_local std::string labels_json = LabelsJson(labels);
  if (labels != result.labels) labels_json = LabelsJson(labels = result.labels);
  return Object(512 + labels_json.size())
             .Raw("test", JsonString(result.test))
             .Text("status", Name(result.status))
             .Text("reason", result.MeasurementFailed() ? FailureText(result) : result.reason)
             .Text("run", result.run)
             .Raw("ordinal", result.run.empty() ? "" : std::to_string(result.ordinal))
             .Text("suite", result.suite)
             .Text("origin", result.origin)
             .Text("role", result.role == Role::kCandidate ? "" : Name(result.role))
             .Raw("labels", labels_json)
             .Raw("tags", List(result.envelope.tags, JsonString))
             .Raw("metrics", result.metrics.empty() ? "[]" : List(result.metrics, MetricJson))
             .Close() +
         '\n';
}

}  // namespace perfstream
