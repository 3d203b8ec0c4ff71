#include "store/sql/recorder.h"

#include <algorithm>
#include <cmath>

#include "model/run_id.h"
#include "model/runs.h"
#include "model/stream.h"
#include "store/sql/catalogue.h"
#include "store/sql/inserter.h"
#include "store/sql/run_index.h"

namespace perfstream::sql {
namespace {

Value IfFinite(double value) { return std::isfinite(value) ? Value(value) : Value(); }

class Recorder {
 public:
  Recorder(Connection& db, uint64_t results)
      : db_(db),
        catalogue_(db, results),
        runs_(db),
        first_new_run_(runs_.next_id()),
        firsts_(db),
        rest_(db) {}

  void Add(const Result& result) {
    if (result.IsMarker()) return runs_.AddMarker(result);
    ++count_;
    const auto [base, repetition] = RunId::Of(result.run);
    const RunIndex::RunKey run = runs_.KeyOf(result, base);
    Catalogue::StoredTest& test = catalogue_.TestOf(result);
    const auto ordinal = static_cast<int64_t>(result.ordinal);
    const bool judged = std::ranges::any_of(result.metrics, [](auto& m) { return !!m.verdict; });
    if (judged && run.identity < first_new_run_) {
      // Checking again replaces the verdicts.
      firsts_.Flush();
      rest_.Flush();
      replaced_ += db_.Execute(
                       "DELETE FROM measurements WHERE test = ? AND identity = ? AND ordinal = ? "
                       "AND repetition = ?",
                       {test.id, run.identity, ordinal, repetition}) > 0;
    }
    bare_ = result;
    bare_.labels = {};
    packets_.clear();
    AppendResult(bare_, packets_);
    for (size_t i = 0; i < std::max<size_t>(result.metrics.size(), 1); ++i) {
      row_ = {run.id,
              run.identity,
              test.id,
              ordinal,
              repetition,
              static_cast<int64_t>(i),
              Name(result.status)};
      if (i < result.metrics.size()) AddMetric(result, result.metrics[i], test);
      row_.resize(Inserter::kColumns);
      if (i == 0) row_.back() = Blob{packets_};
      (i == 0 ? firsts_ : rest_).Add(row_);
    }
  }

  Recorded Finish() {
    firsts_.Flush();
    rest_.Flush();
    const uint64_t stored = firsts_.inserted() - replaced_;
    // Copies that were labelled at another time have made rows for runs.
    if (stored < count_) DropEmptyRuns(db_, fmt::format("id >= {}", first_new_run_));
    return {stored, count_ - stored};
  }

 private:
  void AddMetric(const Result& result, const Metric& metric, Catalogue::StoredTest& test) {
    const Catalogue::StoredMetric& stored = catalogue_.MetricOf(test, metric);
    const uint64_t n =
        metric.samples.empty() && metric.summary ? metric.summary->n : metric.samples.size();
    const double value = result.status == Status::kSuccess ? ValueOf(metric) * stored.factor : NAN;
    row_.insert(row_.end(), {stored.id, IfFinite(value), static_cast<int64_t>(n)});
    if (const Verdict* verdict = metric.verdict.get()) {
      row_.insert(row_.end(), {Name(verdict->grade), OrNull(verdict->FindingWord()),
                               IfFinite(verdict->change.value_or(NAN))});
    }
  }

  Connection& db_;
  Catalogue catalogue_;
  RunIndex runs_;
  int64_t first_new_run_;
  Inserter firsts_;  // one for each result
  Inserter rest_;
  uint64_t count_ = 0;
  uint64_t replaced_ = 0;
  Result bare_;
  std::string packets_;
  std::vector<Value> row_;
};

}  // namespace

Recorded RecordUpload(Connection& db, Upload& upload) {
  Recorder recorder(db, upload.size());
  upload.ForEach([&](const Result& result) { recorder.Add(result); });
  return recorder.Finish();
}

void DropEmptyRuns(Connection& db, const std::string& condition) {
  db.Execute(
      fmt::format("DELETE FROM runs WHERE {} AND NOT EXISTS (SELECT 1 FROM measurements m WHERE "
                  "m.run = runs.id)",
                  condition));
}

}  // namespace perfstream::sql
