#include "render/table.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "baseline/stream/compare.h"
#include "formats/plain/result_json.h"
#include "model/parts.h"
#include "render/junit.h"
#include "render/layouts.h"
#include "render/page.h"

namespace perfstream {
namespace {

// A stream that names its own baseline is worth comparing even if no gate has seen it.
bool AwaitsComparison(const std::vector<Result>& results) {
  bool baseline = false;
  bool candidate = false;
  for (const Result& result : results) {
    baseline = baseline || result.role == Role::kBaseline;
    candidate = candidate || (result.role == Role::kCandidate && result.IsTest());
    for (const Metric& metric : result.metrics) {
      if (metric.verdict) return false;
    }
  }
  return baseline && candidate;
}

}  // namespace

Table::Table(TableOptions options, Output& output) : options_(std::move(options)), output_(output) {
  if (options_.format == Format::kJunit && !options_.columns.empty()) {
    throw Error("--columns does not go with --format junit");
  }
}

bool Table::Flows() const { return options_.format == Format::kJson && options_.columns.empty(); }

void Table::Add(const Result& result) {
  if (!Flows()) return merger_.Add(result);
  if (!result.IsTest() && !result.IsError()) return;
  ForEachPart(result, [&](const Result& part) { output_.Write(ResultJson(part)); });
}

Outcome Table::Finish() {
  Outcome outcome;
  if (Flows()) return outcome;
  std::vector<Result> results = merger_.Finish();
  for (const Result& result : results) outcome.Add(result);
  const bool unjudged = options_.format != Format::kJunit && AwaitsComparison(results);
  if (unjudged) results = CheckAgainst(std::move(results), {}, {.allow_no_baseline = true}).results;
  std::vector<Row> rows = RowsOf(results);
  for (Row& row : rows) row.judged = !unjudged;

  if (options_.format == Format::kJunit) {
    output_.Write(RenderJunit(rows));
  } else if (options_.format == Format::kCsv || options_.format == Format::kJson) {
    output_.Write(RenderGrid(options_.columns.empty()
                                 ? RecordLayout(rows)
                                 : SideBySideLayout(rows, options_.columns, false),
                             options_.format));
  } else {
    const std::vector<std::string> keys = VaryingKeys(rows);
    if (unjudged && options_.columns.empty() &&
        std::count(keys.begin(), keys.end(), label::kVersion) > 0) {
      options_.columns = label::kVersion;
    }
    output_.Write(RenderForPeople(rows, options_));
  }
  return outcome;
}

}  // namespace perfstream
