#include "cli/table_writer.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "baseline/stream/compare.h"
#include "formats/plain/result_json.h"
#include "model/parts.h"

namespace perfstream {

Verdicts CompareIfUnchecked(std::vector<Result>& results, const Policy& policy) {
  bool baseline = false;
  bool candidate = false;
  for (const Result& result : results) {
    baseline = baseline || result.role == Role::kBaseline;
    candidate = candidate || (result.role == Role::kCandidate && result.IsTest());
    const auto has_verdict = [](const Metric& metric) { return metric.verdict != nullptr; };
    if (std::ranges::any_of(result.metrics, has_verdict)) return Verdicts::kGraded;
  }
  if (!baseline || !candidate) return Verdicts::kGraded;
  Checked checked =
      CheckAgainst(std::move(results), {}, {.policy = policy, .allow_no_baseline = true});
  results = std::move(checked.results);
  // Like the grades, the gate's warnings would set no exit status here, so they are only notes.
  Result& marker =
      results.emplace_back(Result{.test = NewMarkerId(), .overall = std::move(checked.overall)});
  for (const Doubt& doubt : checked.doubts.all()) {
    if (doubt.is_warning) marker.doubts.push_back({doubt.text});
  }
  return Verdicts::kComparedOnly;
}

TableWriter::TableWriter(TableOptions options, Output& output)
    : options_(std::move(options)), output_(output) {
  if (options_.format == Format::kJunit && !options_.columns.empty()) {
    throw Error("--columns does not go with --format junit");
  }
}

void TableWriter::Add(const Result& result) {
  if (!Flows()) return merger_.Add(result);
  if (!result.IsTest() && !result.IsError()) return;
  ForEachPart(result, [&](const Result& part) { output_.Write(ResultJson(part)); });
}

Outcome TableWriter::Finish() {
  Outcome outcome;
  if (Flows()) return outcome;
  std::vector<Result> results = merger_.Finish();
  for (const Result& result : results) outcome.Add(result);
  // A JUnit case either passes or fails, so a comparison without a grade has no place in it.
  const Verdicts verdicts = options_.format == Format::kJunit || options_.format == Format::kPolicy
                                ? Verdicts::kGraded
                                : CompareIfUnchecked(results, {});
  output_.Write(RenderTable(results, verdicts, options_));
  return outcome;
}

}  // namespace perfstream
