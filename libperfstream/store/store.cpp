#include "store/store.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/files.h"
#include "base/hash.h"
#include "base/io.h"
#include "base/text.h"
#include "base/utf8.h"
#include "store/finder.h"
#include "store/reader.h"
#include "store/recorder.h"
#include "store/remote.h"
#include "store/schema.h"
#include "store/untrusted.h"

namespace perfstream {
namespace {

using sql::Row;
using sql::Transaction;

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
    sql::ReadResults(*db_, query, visit);
  }

  uint64_t Remove(const HistoryQuery& query) override {
    Transaction transaction(*db_, Transaction::kWrite);
    Revise();
    const sql::Found found = sql::Find(*db_, query);
    uint64_t removed = 0;
    sql::ForEachPiece(found.runs, [&](sql::RunSpan, const std::string& ids) {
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
