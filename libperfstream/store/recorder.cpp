#include "store/recorder.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>
#include <unordered_map>

#include "base/clock.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "model/codec.h"
#include "model/runs.h"
#include "model/stream.h"
#include "model/units.h"
#include "render/result_json.h"
#include "store/run_id.h"

namespace perfstream::sql {
namespace {

constexpr size_t kCachedRuns = 20'000;

int64_t Hash(std::initializer_list<std::string_view> parts) {
  uint64_t hash = 0;
  for (const std::string_view part : parts) hash = StableHash(part, hash + part.size());
  return static_cast<int64_t>(hash);
}

// Writers take turns, so they can number new rows themselves.
class Table {
 public:
  Table(Connection& db, std::string name)
      : db_(db), name_(std::move(name)), last_(db.Integer("SELECT max(id) FROM " + name_)) {}

  int64_t next_id() const { return last_ + 1; }

  // The values are those of all columns but the first.
  int64_t Insert(std::vector<Value> values) {
    values.insert(values.begin(), ++last_);
    db_.Run(fmt::format("INSERT INTO {} VALUES ({})", name_, Placeholders(values.size())), values);
    return last_;
  }

 private:
  Connection& db_;
  std::string name_;
  int64_t last_;
};

// The ids of tests and metrics.
class Catalogue {
 public:
  struct Kind {
    int64_t id;
    std::string name;
    std::string unit;
    Better better;
    bool gated;
    // The latest unit met that converts to this one.
    std::string given_unit = unit;
    double factor = 1;
  };
  struct Test {
    int64_t id = 0;
    std::vector<Kind> kinds;
  };

  // For many results, one question about all tests is quicker than one about each.
  Catalogue(Connection& db, uint64_t results)
      : db_(db), tests_(db, "tests"), metrics_(db, "metrics"), complete_(results > kFewResults) {
    if (complete_) Load("", {});
  }

  Test& TestOf(const Result& result) {
    Test& test = Entry(result.test, result.origin);
    if (test.id == 0 && !complete_) {
      Load("WHERE t.name = ? AND t.origin = ?", {result.test, result.origin});
    }
    if (test.id == 0) test.id = tests_.Insert({result.test, result.origin});
    return test;
  }

  const Kind& KindOf(Test& test, const Metric& metric) {
    for (Kind& kind : test.kinds) {
      if (kind.name != metric.name || kind.better != metric.better || kind.gated != metric.gated) {
        continue;
      }
      if (kind.given_unit == metric.unit) return kind;
      if (const std::optional<double> factor = ConversionFactor(metric.unit, kind.unit)) {
        kind.given_unit = metric.unit;
        kind.factor = *factor;
        return kind;
      }
    }
    const std::string unit = UnitOfSeries(test, metric);
    const int64_t id =
        metrics_.Insert({test.id, metric.name, unit, Name(metric.better), int64_t{metric.gated}});
    return test.kinds.emplace_back(Kind{id, metric.name, unit, metric.better, metric.gated,
                                        metric.unit,
                                        ConversionFactor(metric.unit, unit).value_or(1)});
  }

 private:
  static constexpr uint64_t kFewResults = 20;

  Test& Entry(std::string_view name, std::string_view origin) {
    return known_[key_.assign(name).append(1, '\0').append(origin)];
  }

  void Load(std::string_view condition, const std::vector<Value>& values) {
    db_.Run(fmt::format("SELECT t.name, t.origin, t.id, k.id, k.name, k.unit, k.better, k.gated "
                        "FROM tests t LEFT JOIN metrics k ON k.test = t.id {} ORDER BY k.id",
                        condition),
            values, [&](const Row& row) {
              Test& test = Entry(row.Bytes(0), row.Bytes(1));
              test.id = row.Integer(2);
              if (row.IsNull(3)) return;
              test.kinds.push_back({row.Integer(3), row.Text(4), row.Text(5),
                                    ParseBetter(row.Bytes(6)).value_or(Better::kNeither),
                                    row.Integer(7) != 0});
            });
  }

  // A series keeps the unit that it was first recorded in.
  std::string UnitOfSeries(const Test& test, const Metric& metric) {
    std::optional<std::string> unit;
    db_.Run(
        "SELECT k.unit FROM tests own JOIN tests t ON t.name = own.name "
        "JOIN metrics k ON k.test = t.id WHERE own.id = ? AND k.name = ? ORDER BY k.id",
        {test.id, metric.name}, [&](const Row& row) {
          if (!unit && ConversionFactor(metric.unit, row.Bytes(0))) unit = row.Text(0);
        });
    return unit.value_or(metric.unit);
  }

  Connection& db_;
  Table tests_;
  Table metrics_;
  bool complete_;
  std::unordered_map<std::string, Test> known_;
  std::string key_;
};

// The ids of runs.
class RunIndex {
 public:
  struct Run {
    int64_t id = 0;
    int64_t identity = 0;
  };

  explicit RunIndex(Connection& db) : db_(db), tracks_(db, "tracks"), runs_(db, "runs") {}

  int64_t next_id() const { return runs_.next_id(); }
  void AddMarker(const Result& marker) { markers_.push_back(marker); }

  Run RunOf(const Result& result, std::string_view base) {
    if (latest_.id != 0 && base == name_ && result.suite == suite_ && result.labels == labels_) {
      return latest_;
    }
    name_ = base;
    suite_ = result.suite;
    labels_ = result.labels;
    const int64_t hash = Hash({name_, suite_, labels_.bytes()});
    if (known_.size() == kCachedRuns) known_.clear();
    Run& run = known_[hash];
    if (run.id == 0) {
      db_.Run("SELECT id, identity FROM runs WHERE hash = ?", {hash}, [&](const Row& row) {
        run = {row.Integer(0), row.Integer(1)};
      });
    }
    if (run.id == 0) run = Insert(hash);
    return latest_ = run;
  }

 private:
  Run Insert(int64_t hash) {
    const int64_t identity_hash = Hash({name_, labels_.WithoutRun().bytes()});
    int64_t identity =
        db_.Integer("SELECT identity FROM runs WHERE identity_hash = ? LIMIT 1", {identity_hash});
    if (identity == 0) identity = next_id();

    const std::string_view commit = labels_.Get(label::kCommit);
    const std::string_view pr = labels_.Get(label::kPr);
    const std::string_view head = labels_.Get(label::kPrHead);
    const double time = ParseTime(labels_.Get(label::kTime)).value_or(Now());
    const std::optional<double> committed = ParseTime(labels_.Get(label::kCommitTime));
    // Measuring an old commit again does not make it new.
    double moment = time;
    int64_t arrival = next_id();
    db_.Run("SELECT moment, arrival FROM runs WHERE commit_id = ? ORDER BY id LIMIT 1", {commit},
            [&](const Row& row) {
              moment = row.Real(0);
              arrival = row.Integer(1);
            });
    const int64_t id = runs_.Insert(
        {hash, identity_hash, identity, Track(), name_, FormatTime(time), OrNull(commit),
         OrNull(committed ? FormatTime(*committed) : ""),
         OrNull(ParseInteger(labels_.Get(label::kCommitDepth))), committed.value_or(moment),
         arrival, OrNull(labels_.Get(label::kBranch)), OrNull(pr),
         OrNull(head.empty() ? commit : head), OrNull(labels_.Get(label::kHost)),
         OrNull(labels_.Get(label::kDevice)), LabelsJson(labels_), Blob{labels_.bytes()},
         Blob{pr.empty() ? "" : Markers()}});
    return {id, identity};
  }

  int64_t Track() {
    const Labels configuration = labels_.Configuration();
    const int64_t has_commit = !labels_.Get(label::kCommit).empty();
    const int64_t has_pr = !labels_.Get(label::kPr).empty();
    const std::string_view branch = has_pr ? "" : labels_.Get(label::kBranch);
    const int64_t hash = Hash(
        {suite_, configuration.bytes(), has_commit ? "commit" : "", has_pr ? "pr" : "", branch});
    const int64_t id = db_.Integer("SELECT id FROM tracks WHERE hash = ?", {hash});
    if (id != 0) return id;
    return tracks_.Insert({hash, suite_, has_commit, has_pr, branch, Blob{configuration.bytes()}});
  }

  // Those that may be this run's, with each scope once.
  std::string Markers() const {
    std::string packets;
    std::set<std::string> scopes;
    for (const Result& marker : markers_) {
      const bool elsewhere = std::ranges::any_of(marker.labels.all(), [&](const Label& label) {
        return (label.key == label::kHost || label.key == label::kDevice) &&
               labels_.Get(label.key) != label.value;
      });
      if (elsewhere || (!marker.scope->suite.empty() && marker.scope->suite != suite_)) continue;
      const Result bare{.test = marker.test, .scope = marker.scope};
      std::string encoded;
      EncodeResult(bare, encoded);
      if (scopes.insert(encoded).second) AppendResult(bare, packets);
    }
    return packets;
  }

  Connection& db_;
  Table tracks_;
  Table runs_;
  std::vector<Result> markers_;
  std::unordered_map<int64_t, Run> known_;
  // Of the latest result.
  std::string name_;
  std::string suite_;
  Labels labels_;
  Run latest_;
};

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
