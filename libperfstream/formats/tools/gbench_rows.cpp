#include "formats/tools/gbench_rows.h"

#include "base/error.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

std::optional<double>* FieldOf(Summary& summary, std::string_view aggregate) {
  if (aggregate == "mean") return &summary.mean;
  if (aggregate == "median") return &summary.median;
  if (aggregate == "stddev") return &summary.stddev;
  if (aggregate == "min") return &summary.min;
  return aggregate == "max" ? &summary.max : nullptr;
}

}  // namespace

void GbenchRow::SetNameWithSuffix(std::string_view text) {
  name = text;
  for (const std::string_view suffix : {"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"}) {
    if (!text.ends_with(suffix)) continue;
    name.resize(text.size() - suffix.size());
    aggregate = suffix.substr(1);
  }
}

void GbenchConverter::StartInvocation(Labels labels) {
  EndInvocation();
  labels_ = std::move(labels);
}

void GbenchConverter::Add(GbenchRow row) {
  if (row.name.empty()) throw Error("{}:{}: a benchmark has no name", file_, row.line);
  Benchmark& benchmark = benchmarks_[row.name];
  const bool repeated = benchmark.invocation == invocation_;
  if (!row.aggregate.empty()) {
    if (!repeated) aggregates_[row.name].push_back(std::move(row));
    return;
  }
  if (!repeated) benchmark = {benchmark.runs, invocation_, row.repetition};
  if (repeated && row.repetition && row.repetition == benchmark.first_repetition &&
      !row.figures.empty()) {
    throw Error("{}:{}: two benchmarks are named {}; rename one", file_, row.line, Quote(row.name));
  }
  sink_.Add(ResultOf(row), benchmark.runs++);
}

void GbenchConverter::EndInvocation() {
  for (const auto& [name, rows] : aggregates_) {
    if (benchmarks_[name].invocation != invocation_) AddSummarised(rows);
  }
  aggregates_.clear();
  ++invocation_;
}

Result GbenchConverter::ResultOf(const GbenchRow& row) {
  Result result{.test = row.name, .status = row.status, .reason = row.message};
  result.labels = row.label.empty() ? labels_ : labels_.With("gbench_label", row.label);
  result.metrics.reserve(row.figures.size());
  for (const auto& [name, value] : row.figures) {
    if (name == "time" || name == "cpu_time") {
      result.metrics.push_back(MakeMetric(name, row.time_unit, {value}));
      result.metrics.back().gated = name == "time" && !row.coarse;
    } else {
      result.metrics.push_back(defaults_.Counter(row.name, name, "", {value}));
    }
  }
  if (row.coarse) {
    sink_.doubts().Warn(
        fmt::format("{}:{}: the time of {} has too few digits to gate; use the JSON", file_,
                    row.line, Quote(row.name)));
  }
  return result;
}

// For --benchmark_report_aggregates_only, which leaves out the repetitions.
void GbenchConverter::AddSummarised(const std::vector<GbenchRow>& rows) {
  uint64_t& runs = benchmarks_[rows[0].name].runs;
  std::map<std::string, Summary> summaries;
  const GbenchRow* central = nullptr;
  for (const GbenchRow& row : rows) {
    if (row.status != Status::kSuccess) return sink_.Add(ResultOf(row), runs++);
    if (row.aggregate == "mean" || row.aggregate == "median") central = &row;
    for (const GbenchRow::Figure& figure : row.figures) {
      if (auto* field = FieldOf(summaries[figure.name], row.aggregate)) *field = figure.value;
    }
  }
  if (!central) return;
  Result result = ResultOf(*central);
  for (Metric& metric : result.metrics) {
    summaries[metric.name].n = central->iterations;
    metric.summary = std::make_shared<Summary>(summaries[metric.name]);
    metric.samples.clear();
  }
  sink_.Add(std::move(result), runs++);
}

}  // namespace perfstream
