#include "store/sqlite/sqlite.h"

#include <sqlite3.h>

#include <cstring>
#include <unordered_map>

#include "base/clock.h"
#include "store/sqlite/sandbox.h"

namespace perfstream::sql {
namespace {

constexpr int kLockSeconds = 600;
constexpr size_t kCachedStatements = 64;

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

class SqliteRow : public SqlRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool IsNull(int column) const override {
    return sqlite3_column_type(statement_, column) == SQLITE_NULL;
  }
  int64_t Integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  double Real(int column) const override { return sqlite3_column_double(statement_, column); }
  std::string_view Bytes(int column) const override {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

struct Binder {
  sqlite3_stmt* statement;
  int index;

  // A null pointer would bind NULL.
  static const char* Data(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(Null) const { return sqlite3_bind_null(statement, index); }
  int operator()(int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
  int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, Data(text), text.size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, Data(blob.bytes), blob.bytes.size(),
                               SQLITE_STATIC);
  }
};

class Sqlite : public Connection {
 public:
  explicit Sqlite(const std::string& path) : path_(path) {
    MeterSqliteMemory();
    // Names such as ":memory:" would silently keep nothing.
    const std::string file = path.starts_with('/') ? path : "./" + path;
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(file.c_str(), &opened,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    db_.reset(opened);
    Check(status);
    sqlite3_busy_timeout(opened, kLockSeconds * 1000);
    Check(Attempt("PRAGMA synchronous = FULL"));
  }

  Dialect dialect() const override { return Dialect::kSqlite; }
  const std::string& name() const override { return path_; }

  uint64_t Execute(const std::string& text, const std::vector<Value>& values,
                   const SqlRowVisitor& visit) override {
    const Statement running(Prepared(text), sqlite3_reset);
    Binder binder{running.get(), 0};
    for (const Value& value : values) {
      ++binder.index;
      Check(std::visit(binder, value));
    }
    int status = 0;
    while ((status = sqlite3_step(running.get())) == SQLITE_ROW) visit(SqliteRow(running.get()));
    if (status != SQLITE_DONE) Check(status);
    return sqlite3_changes(db_.get());
  }

  void ExecuteScript(const std::string& statements) override { Check(Attempt(statements.c_str())); }

  void BeginReading() override { ExecuteScript("BEGIN"); }

  void BeginWriting() override {
    // A write-ahead log lets readers work beside the writer. Turning it on does not wait for locks.
    const double deadline = MonotonicNow() + kLockSeconds;
    int status = 0;
    while ((status = Attempt("PRAGMA journal_mode = WAL")) == SQLITE_BUSY &&
           MonotonicNow() < deadline) {
      sqlite3_sleep(10);
    }
    Check(status);
    // A writer returns to the same pages of the indexes, whereas a reader passes each once.
    ExecuteScript("PRAGMA cache_size = -16000; BEGIN IMMEDIATE");
  }

  SqlAnswer ExecuteUntrusted(const std::string& statement, const SqlLimits& limits) override {
    return QueryInSandbox(sqlite3_db_filename(db_.get(), "main"), statement, limits);
  }

 private:
  int Attempt(const char* statements) {
    return sqlite3_exec(db_.get(), statements, nullptr, nullptr, nullptr);
  }

  void Check(int status) const {
    if (status == SQLITE_OK) return;
    const int cause = sqlite3_system_errno(db_.get());
    const bool of_system = cause != 0 && (status == SQLITE_CANTOPEN || status == SQLITE_IOERR);
    throw Error("{}: {}{}", path_, sqlite3_errmsg(db_.get()),
                of_system ? fmt::format(" ({})", std::strerror(cause)) : "");
  }

  sqlite3_stmt* Prepared(const std::string& text) {
    if (latest_ && text == latest_->first) return latest_->second.get();
    latest_ = nullptr;
    auto found = statements_.find(text);
    if (found == statements_.end()) {
      if (statements_.size() == kCachedStatements) statements_.clear();
      sqlite3_stmt* statement = nullptr;
      Check(sqlite3_prepare_v2(db_.get(), text.c_str(), -1, &statement, nullptr));
      found = statements_.emplace(text, Statement(statement, sqlite3_finalize)).first;
    }
    latest_ = &*found;
    return found->second.get();
  }

  std::string path_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> db_{nullptr, sqlite3_close};
  std::unordered_map<std::string, Statement> statements_;
  const std::pair<const std::string, Statement>* latest_ = nullptr;
};

}  // namespace

std::unique_ptr<Connection> ConnectToSqlite(const std::string& path) {
  return std::make_unique<Sqlite>(path);
}

}  // namespace perfstream::sql
