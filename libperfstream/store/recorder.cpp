#include "store/recorder.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "model/runs.h"
#include "model/stream.h"
#include "store/catalogue.h"
#include "store/run_id.h"
#include "store/run_index.h"

namespace perfstream::sql {
namespace {

// Inserts rows of `measurements` that are not there yet. A server gets many in one statement.
class Inserter {
 public:
  static constexpr size_t kColumns = 14;

  explicit Inserter(Connection& db) : db_(db), batch_(db.dialect() == Dialect::kSqlite ? 1 : 200) {}

  uint64_t inserted() const { return inserted_; }

  void Add(const std::vector<Value>& row) {
    if (batch_ == 1) return Send(row);
    for (const Value& value : row) pending_.push_back(Kept(value));
    if (pending_.size() == batch_ * kColumns || kept_bytes_ > kMaxKeptBytes) Flush();
  }

  void Flush() {
    if (!pending_.empty()) Send(pending_);
    pending_.clear();
    kept_.clear();
    kept_bytes_ = 0;
  }

 private:
  static constexpr size_t kMaxKeptBytes = 4 << 20;

  Value Kept(const Value& value) {
    if (const auto* text = std::get_if<std::string_view>(&value)) return kept_.emplace_back(*text);
    const auto* blob = std::get_if<Blob>(&value);
    if (!blob) return value;
    kept_bytes_ += blob->bytes.size();
    return Blob{kept_.emplace_back(blob->bytes)};
  }

  void Send(const std::vector<Value>& values) {
    if (const size_t rows = values.size() / kColumns; rows != statement_rows_) {
      statement_rows_ = rows;
      statement_ = fmt::format("INSERT INTO measurements VALUES ({}) ON CONFLICT DO NOTHING",
                               Join(std::vector(rows, Placeholders(kColumns)), "),("));
    }
    inserted_ += db_.Run(statement_, values);
  }

  Connection& db_;
  size_t batch_;
  std::vector<Value> pending_;
  std::deque<std::string> kept_;
  size_t kept_bytes_ = 0;
  std::string statement_;
  size_t statement_rows_ = 0;
  uint64_t inserted_ = 0;
};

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
    const RunIndex::Run run = runs_.RunOf(result, base);
    Catalogue::Test& test = catalogue_.TestOf(result);
    const auto ordinal = static_cast<int64_t>(result.ordinal);
    const bool judged = std::ranges::any_of(result.metrics, [](auto& m) { return !!m.verdict; });
    if (judged && run.identity < first_new_run_) {
      // Checking again replaces the verdicts.
      firsts_.Flush();
      rest_.Flush();
      replaced_ += db_.Run(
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
  void AddMetric(const Result& result, const Metric& metric, Catalogue::Test& test) {
    const Catalogue::Kind& kind = catalogue_.KindOf(test, metric);
    const uint64_t n =
        metric.samples.empty() && metric.summary ? metric.summary->n : metric.samples.size();
    const double value = result.status == Status::kSuccess ? ValueOf(metric) * kind.factor : NAN;
    row_.insert(row_.end(), {kind.id, IfFinite(value), static_cast<int64_t>(n)});
    if (const Verdict* verdict = metric.verdict.get()) {
      row_.insert(row_.end(), {Name(verdict->grade), OrNull(verdict->finding),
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
  db.Run(
      fmt::format("DELETE FROM runs WHERE {} AND NOT EXISTS (SELECT 1 FROM measurements m WHERE "
                  "m.run = runs.id)",
                  condition));
}

}  // namespace perfstream::sql
