#include "store/store.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/hash.h"
#include "base/io.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/codec.h"
#include "model/stream.h"
#include "store/finder.h"
#include "store/recorder.h"
#include "store/remote.h"
#include "store/run_id.h"
#include "store/schema.h"
#include "store/untrusted.h"

namespace perfstream {
namespace {

using sql::FoundRun;
using sql::Row;
using sql::Transaction;
using RunSpan = std::span<const FoundRun>;

constexpr size_t kRunsPerStatement = 200;
constexpr size_t kBytesPerDecoding = 256 << 10;

// In pieces whose ids ascend, so that ORDER BY run keeps their order.
void ForEachPiece(RunSpan runs, const std::function<void(RunSpan, const std::string& ids)>& visit) {
  while (!runs.empty()) {
    std::vector<int64_t> ids;
    for (const FoundRun& run : runs.first(std::min(runs.size(), kRunsPerStatement))) {
      if (!ids.empty() && run.id < ids.back()) break;
      ids.push_back(run.id);
    }
    visit(runs.first(ids.size()), sql::List(ids));
    runs = runs.subspan(ids.size());
  }
}

// Turns the rows of the found runs back into results.
class Reader {
 public:
  Reader(sql::Connection& db, const sql::Found& found, const ResultVisitor& visit)
      : db_(db), found_(found), visit_(visit) {}

  void ReadWhole() {
    std::string packets;
    const auto flush = [&] {
      Decode(std::exchange(packets, {}), [&](Result& result) {
        result.labels = labels_;
        visit_(result);
      });
    };
    ForEachRow("packets", " AND position = 0 ORDER BY run, ordinal, repetition, test", flush,
               [&](const Row& row) {
                 packets += row.Bytes(1);
                 if (packets.size() >= kBytesPerDecoding) flush();
               });
  }

  void ReadBrief() {
    LoadNames();
    Result result;
    int64_t test = 0;
    int64_t repetition = 0;
    const auto flush = [&] {
      if (std::exchange(test, 0) != 0) visit_(result);
    };
    const auto add = [&](const Row& row) {
      if (row.Integer(1) != test || static_cast<uint64_t>(row.Integer(2)) != result.ordinal ||
          row.Integer(8) != repetition) {
        flush();
        test = row.Integer(1);
        std::tie(result.test, result.origin) = tests_.at(test);
        result.ordinal = row.Integer(2);
        result.status = row.Bytes(3) == Name(Status::kSuccess)
                            ? Status::kSuccess
                            : ParseStatus(row.Bytes(3)).value_or(Status::kFail);
        repetition = row.Integer(8);
        result.run = RunId{run_->name, repetition}.ToString();
        result.suite = run_->suite;
        result.labels = labels_;
        result.metrics.clear();
      }
      if (!row.IsNull(4)) AddBriefMetric(row, result);
    };
    ForEachRow("test, ordinal, status, metric, value, verdict, finding, repetition",
               " ORDER BY run, test, ordinal, repetition, position", flush, add);
  }

  // The scopes that the runs were recorded with, each on its own machine.
  void ReadMarkers() {
    std::set<std::string> seen;
    for (const FoundRun& run : found_.runs) {
      const auto emit = [&](const Result& stored) {
        Scope scope = stored.scope ? *stored.scope : Scope();
        scope.suite = run.suite;
        Result marker{.test = NewMarkerId(),
                      .labels = Labels::FromBytes(run.encoded_labels).Configuration(),
                      .scope = std::make_shared<const Scope>(std::move(scope))};
        marker.envelope.runnable = false;
        std::string encoded;
        EncodeResult(marker, encoded);
        if (seen.insert(encoded).second) visit_(marker);
      };
      run.markers.empty() ? emit({}) : Decode(run.markers, emit);
    }
  }

 private:
  // The first column is the run. `end_run` is called while run_ and labels_ are still that run's.
  void ForEachRow(std::string_view columns, std::string_view rest,
                  const std::function<void()>& end_run, const sql::RowVisitor& visit) {
    ForEachPiece(found_.runs, [&](RunSpan runs, const std::string& ids) {
      db_.Run(fmt::format("SELECT run, {} FROM measurements WHERE run IN ({}){}{}", columns, ids,
                          found_.tests + found_.repetition, rest),
              {}, [&](const Row& row) {
                if (const int64_t id = row.Integer(0); !run_ || run_->id != id) {
                  end_run();
                  run_ = &*std::ranges::lower_bound(runs, id, {}, &FoundRun::id);
                  if (labels_.bytes() != run_->encoded_labels) {
                    labels_ = Labels::FromBytes(run_->encoded_labels);
                  }
                }
                visit(row);
              });
    });
    end_run();
  }

  void Decode(std::string packets, const std::function<void(Result&)>& visit) const {
    if (packets.empty()) return;
    ResultReader reader(Input::FromBytes(std::move(packets), db_.name()));
    reader.AllowEmpty();
    for (Result result; reader.Next(result);) {
      if (reader.troubled()) throw Error("{}: a stored result is damaged", db_.name());
      visit(result);
    }
  }

  void LoadNames() {
    db_.Run(
        "SELECT * FROM (SELECT t.id AS test, t.name AS test_name, t.origin, k.id, k.name, k.unit, "
        "k.better, k.gated FROM tests t LEFT JOIN metrics k ON k.test = t.id) AS known WHERE 1 = "
        "1" +
            found_.tests,
        {}, [&](const Row& row) {
          tests_.try_emplace(row.Integer(0), row.Text(1), row.Text(2));
          metrics_[row.Integer(3)] = {
              .name = row.Text(4),
              .unit = row.Text(5),
              .better = ParseBetter(row.Bytes(6)).value_or(Better::kNeither),
              .gated = row.Integer(7) != 0};
        });
  }

  void AddBriefMetric(const Row& row, Result& result) const {
    Metric& metric = result.metrics.emplace_back(metrics_.at(row.Integer(4)));
    metric.samples.push_back(row.IsNull(5) ? NAN : row.Real(5));
    if (row.IsNull(6)) return;
    metric.verdict = std::make_shared<const Verdict>(
        Verdict{.grade = ParseGrade(row.Bytes(6)).value_or(Grade::kFail), .finding = row.Text(7)});
  }

  sql::Connection& db_;
  const sql::Found& found_;
  const ResultVisitor& visit_;
  const FoundRun* run_ = nullptr;
  Labels labels_;
  std::unordered_map<int64_t, std::pair<std::string, std::string>> tests_;  // name and origin
  std::unordered_map<int64_t, Metric> metrics_;
};

class SqlStore : public Store {
 public:
  explicit SqlStore(std::unique_ptr<sql::Connection> db) : db_(std::move(db)) {
    sql::Migrate(*db_);
  }

  Recorded Record(Upload& upload) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    const Recorded recorded = sql::RecordUpload(*db_, upload);
    transaction.Commit();
    return recorded;
  }

  void Read(const HistoryQuery& query, const ResultVisitor& visit) override {
    const Transaction transaction(*db_, Transaction::kRead);
    const sql::Found found = sql::Find(*db_, query);
    if (found.runs.empty()) return;
    Reader reader(*db_, found, visit);
    if (query.pull_requests == HistoryQuery::PullRequests::kNewestPush) reader.ReadMarkers();
    query.brief ? reader.ReadBrief() : reader.ReadWhole();
  }

  uint64_t Remove(const HistoryQuery& query) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    const sql::Found found = sql::Find(*db_, query);
    uint64_t removed = 0;
    ForEachPiece(found.runs, [&](RunSpan, const std::string& ids) {
      const std::string all = fmt::format("DELETE FROM measurements WHERE run IN ({}){}", ids,
                                          found.tests + found.repetition);
      removed += db_->Run(all + " AND position = 0");
      db_->Run(all);
      sql::DropEmptyRuns(*db_, fmt::format("id IN ({})", ids));
    });
    transaction.Commit();
    return removed;
  }

  SqlAnswer Query(const std::string& text, const SqlLimits& limits) override {
    if (text.size() > sql::kMaxSqlBytes) {
      throw RequestError("the query is longer than the limit of {} bytes", sql::kMaxSqlBytes);
    }
    if (ValidUtf8(text) != text) throw RequestError("the query is not UTF-8 text");
    return db_->RunUntrusted(text, limits);
  }

  std::string Revision() override {
    std::string revision;
    db_->Run("SELECT revision FROM perfstream_schema", {},
             [&](const Row& row) { revision = row.Text(0); });
    return revision;
  }

 private:
  void Revise() {
    sql::SchemaVersion(*db_);  // A later release may have migrated it since we opened it.
    db_->Run("UPDATE perfstream_schema SET revision = ?", {RandomId()});
  }

  std::unique_ptr<sql::Connection> db_;
};

class AbsentStore : public Store {
 public:
  explicit AbsentStore(const std::string& name)
      : absence_(fmt::format("{}: there is no store here yet; perfstream-record makes one", name)) {
  }

  Error Absence() const { return Error("{}", absence_); }

  Recorded Record(Upload& /*upload*/) override { throw Absence(); }
  void Read(const HistoryQuery& /*query*/, const ResultVisitor& /*visit*/) override {}
  uint64_t Remove(const HistoryQuery& /*query*/) override { return 0; }
  SqlAnswer Query(const std::string& /*text*/, const SqlLimits& /*limits*/) override {
    throw Absence();
  }
  std::string Revision() override { return ""; }

 private:
  std::string absence_;
};

std::string GivenOrDefault(const std::string& db) {
  return db.empty() ? Environment("PERFSTREAM_DB") : db;
}

// Null for a file that is neither there nor to be made.
std::unique_ptr<sql::Connection> Connect(const std::string& db, bool create) {
  if (db.starts_with("postgresql://") || db.starts_with("postgres://")) {
    return sql::ConnectToPostgres(db);
  }
  if (db.find("://") != db.npos || StoreName(db) != db) {
    throw Error("{}: a store is a file, a postgresql:// URL or an http:// URL", StoreName(db));
  }
  return create || FileExists(db) ? sql::ConnectToSqlite(db) : nullptr;
}

}  // namespace

std::unique_ptr<Store> OpenStore(const std::string& db, IfAbsent if_absent) {
  const std::string place = GivenOrDefault(db);
  if (place.empty()) throw Error("name the store with --db, or in $PERFSTREAM_DB");
  if (place.starts_with("http://") || place.starts_with("https://")) return OpenRemoteStore(place);
  const bool create = if_absent == IfAbsent::kCreate;
  std::unique_ptr<sql::Connection> connection = Connect(place, create);
  if (connection && (create || sql::SchemaVersion(*connection) > 0)) {
    return std::make_unique<SqlStore>(std::move(connection));
  }
  auto absent = std::make_unique<AbsentStore>(StoreName(place));
  if (if_absent == IfAbsent::kFail) throw absent->Absence();
  Warn(absent->Absence().what());
  return absent;
}

// Errs on the side of hiding too much, since a password may hold any character.
std::string StoreName(const std::string& db) {
  std::string name = GivenOrDefault(db);
  const size_t scheme = name.find(":/");
  const size_t at = name.rfind('@');
  size_t end = Lower(name).find("password=");
  if (scheme != name.npos) end = std::min(end, name.find('?', at == name.npos ? 0 : at));
  if (end != name.npos) name.resize(end);
  const size_t colon = scheme == name.npos ? name.npos : name.find(':', scheme + 1);
  if (at != name.npos && colon < at) name.replace(colon + 1, at - colon - 1, "***");
  return name;
}

}  // namespace perfstream
