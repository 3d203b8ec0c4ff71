// What every view of a stream shows: a row for each test, metric and set of labels.
//
// A row's state is worked out once, from the typed fields of its result and verdict. The table, the
// report and the comment take their words, colours and order from that state alone, so they cannot
// disagree. None of them reads a verdict's sentence, which any release may word differently.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"
#include "model/runs.h"
#include "render/grid.h"

namespace perfstream {

// Worst first.
enum class RowState {
  kError,   // The pipeline failed.
  kBroken,  // The measurement failed.
  kFail,
  kMissing,
  kInvalid,
  kOverBudget,
  kWorse,  // It regressed, but no gate graded it.
  kUnsure,
  kWarn,
  kIncomplete,
  kRedefined,
  kCreep,
  kAccepted,
  kImproved,
  kNoisy,
  kNew,
  kWithinBudget,
  kPass,
  kSame,  // It is unchanged, but no gate graded it.
  kSkip,
  kXfail,
  kUnknownStatus,  // A later release gave it a status that this one does not know.
  kMeasured,       // It is not gated, or was not checked.
};

// Whether a stream's verdicts are a gate's, or only compare the versions of a stream that no gate
// has seen. The latter are shown without their grades.
enum class Verdicts { kGraded, kComparedOnly };

// Points into the results that it was made from.
struct ResultRow {
  const Result* result = nullptr;
  const Metric* metric = nullptr;    // null for a test without metrics
  const Verdict* verdict = nullptr;  // null unless it was compared
  Runs runs;
  double median = 0;           // of the runs, or else the verdict's value, or NaN
  bool graded = false;         // A gate gave the verdict.
  Grade grade = Grade::kPass;  // kFail too if the measurement failed
  RowState state = RowState::kMeasured;

  // In percent, positive where it got worse; 0 without a comparison.
  double worsening() const;
  std::string_view word() const;  // "fail", "improved", "skip"..., or empty for kMeasured
  Tone tone() const;
  std::string reason() const;  // in one line
  // Whether its word and its figures leave something unsaid.
  bool NeedsReason() const;
  // Metrics that are not gated are compared too, but say nothing about how far to trust the gate.
  bool IsGatedComparison() const {
    return verdict && verdict->change && state != RowState::kMeasured;
  }
};

// From a Merger's results, in their order, without sound markers.
std::vector<ResultRow> RowsOf(const std::vector<Result>& results,
                              Verdicts verdicts = Verdicts::kGraded);
void SortWorstFirst(std::vector<ResultRow>& rows);

// "2 warnings", "1 too noisy to tell".
std::string CountState(size_t count, RowState state);

// The labels that all rows share, and the keys of the others but for those of the run.
Labels SharedLabels(const std::vector<ResultRow>& rows);
std::vector<std::string> VaryingKeys(const std::vector<ResultRow>& rows);

// The fewest keys that tell the rows of one test and metric apart, beside `given`.
std::vector<std::string> DistinguishingKeys(const std::vector<ResultRow>& rows,
                                            std::string_view given = {});

// "host=mac-1 llvm=20".
std::string LabelText(const Labels& labels, const std::vector<std::string>& keys);
// "blur host=mac-1 time".
std::string RowName(const ResultRow& row, const std::vector<std::string>& keys);

}  // namespace perfstream
