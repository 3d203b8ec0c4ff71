#include "store/sqlite/sandbox.h"

#include <sqlite3.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <thread>

#include "base/clock.h"
#include "base/text.h"
#include "store/sql/untrusted.h"
#include "store/sqlite/functions.h"

namespace perfstream::sql {
namespace {

// Some functions take the square of their arguments' length, and cannot be interrupted.
constexpr int kMaxValueBytes = 256 << 10;
constexpr int kMaxPatternBytes = 1000;
constexpr double kGraceSeconds = 1;
constexpr int kMaxOverdue = 2;

sqlite3_mem_methods system_memory;
thread_local int64_t memory_left = INT64_MAX / 2;

void* Allocate(int size) {
  void* block = size <= memory_left ? system_memory.xMalloc(size) : nullptr;
  if (block) memory_left -= system_memory.xSize(block);
  return block;
}

void Free(void* block) {
  memory_left += system_memory.xSize(block);
  system_memory.xFree(block);
}

void* Reallocate(void* block, int size) {
  const int before = system_memory.xSize(block);
  void* moved = size - before <= memory_left ? system_memory.xRealloc(block, size) : nullptr;
  if (moved) memory_left -= system_memory.xSize(moved) - before;
  return moved;
}

int Authorize(void* /*data*/, int action, const char* /*table*/, const char* function,
              const char* /*database*/, const char* /*view*/) {
  if (action == SQLITE_FUNCTION) {
    const std::string name = Lower(function);
    return name == "load_extension" || name == "fts3_tokenizer" ? SQLITE_DENY : SQLITE_OK;
  }
  const bool reads = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
  return reads ? SQLITE_OK : SQLITE_DENY;
}

class Sandbox {
 public:
  Sandbox(const std::string& path, const SqlLimits& limits)
      : limits_(limits), deadline_(MonotonicNow() + limits.seconds) {
    sqlite3* db = nullptr;
    const int status =
        sqlite3_open_v2(path.c_str(), &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    db_.reset(db);
    Check(status);
    sqlite3_busy_timeout(db, static_cast<int>(std::min(limits.seconds, 600.0) * 1000));
    // The first use of a JSON table looks like a write to the authorizer.
    Check(sqlite3_exec(db,
                       "PRAGMA temp_store = MEMORY; PRAGMA query_only = ON;"
                       "SELECT 1 FROM json_each('[]'), json_tree('[]')",
                       nullptr, nullptr, nullptr));
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    // Or a misspelt "column" would be taken for a string.
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
    sqlite3_limit(db, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, kMaxPatternBytes);
    AddSqliteFunctions(db);
    sqlite3_set_authorizer(db, Authorize, nullptr);
    const auto is_late = [](void* deadline) -> int {
      return MonotonicNow() > *static_cast<double*>(deadline);
    };
    sqlite3_progress_handler(db, 200, is_late, &deadline_);
  }

  SqlAnswer Run(const std::string& text) {
    const char* rest = text.c_str();
    const Statement statement = Prepare(rest);
    if (!statement) throw NoStatement();
    if (!sqlite3_stmt_readonly(statement.get())) throw NotOnlyReading();
    RefuseMore(rest);

    AnswerBuilder answer(limits_);
    const int columns = sqlite3_column_count(statement.get());
    for (int i = 0; i < columns; ++i) answer.AddColumn(sqlite3_column_name(statement.get(), i));
    int status = 0;
    while ((status = sqlite3_step(statement.get())) == SQLITE_ROW && answer.StartRow()) {
      for (int i = 0; i < columns; ++i) AddCell(statement.get(), i, answer);
    }
    if (status != SQLITE_ROW && status != SQLITE_DONE) Check(status);
    return answer.Finish();
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  Statement Prepare(const char*& text) {
    sqlite3_stmt* statement = nullptr;
    Check(sqlite3_prepare_v2(db_.get(), text, -1, &statement, &text));
    return {statement, sqlite3_finalize};
  }

  void RefuseMore(const char* rest) {
    try {
      if (!Prepare(rest)) return;
    } catch (const RequestError&) {
      // Whatever is wrong with it, it is a second statement.
    }
    throw SeveralStatements();
  }

  static void AddCell(sqlite3_stmt* statement, int column, AnswerBuilder& answer) {
    switch (sqlite3_column_type(statement, column)) {
      case SQLITE_NULL:
        return answer.AddNull();
      case SQLITE_INTEGER:
        return answer.AddNumber(std::to_string(sqlite3_column_int64(statement, column)));
      case SQLITE_FLOAT:
        return answer.AddReal(sqlite3_column_double(statement, column));
      default:
        const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
        answer.AddText({bytes, static_cast<size_t>(sqlite3_column_bytes(statement, column))});
    }
  }

  void Check(int status) const {
    const std::string_view message = sqlite3_errmsg(db_.get());
    switch (status) {
      case SQLITE_OK:
        return;
      case SQLITE_INTERRUPT:
        throw TookTooLong(limits_);
      case SQLITE_NOMEM:
        throw RequestError("the query needs more memory than the limit of {} MiB",
                           limits_.memory >> 20);
      case SQLITE_TOOBIG:
        throw RequestError("a value is larger than the limit of {} KiB", kMaxValueBytes >> 10);
      case SQLITE_AUTH:
        throw NotOnlyReading();
      case SQLITE_ERROR:
      case SQLITE_MISMATCH:
      case SQLITE_SCHEMA:
        if (message.starts_with("cannot modify") || message.starts_with("not authorized")) {
          throw NotOnlyReading();
        }
        throw RequestError("{}", message);
      default:
        throw Error("cannot read the store: {}", message);
    }
  }

  SqlLimits limits_;
  double deadline_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> db_{nullptr, sqlite3_close};
};

// Counts a query for as long as it runs on after its caller has given up.
struct Overdue {
  static inline std::atomic<int> count = 0;
  bool counted = false;

  void Start() {
    counted = true;
    ++count;
  }
  ~Overdue() { count -= counted ? 1 : 0; }
};

}  // namespace

void MeterSqliteMemory() {
  static std::once_flag once;
  std::call_once(once, [] {
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory);
    sqlite3_mem_methods metered = system_memory;
    metered.xMalloc = Allocate;
    metered.xFree = Free;
    metered.xRealloc = Reallocate;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &metered) != SQLITE_OK) {
      throw Error("cannot limit SQLite's memory");
    }
    // Its own count takes a lock that all threads share.
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  });
}

SqlAnswer QueryInSandbox(const std::string& path, const std::string& statement,
                         const SqlLimits& limits) {
  if (Overdue::count >= kMaxOverdue) {
    throw Error("earlier queries that ran past the time limit have not stopped yet; try later");
  }
  const auto overdue = std::make_shared<Overdue>();
  std::packaged_task<SqlAnswer()> task([=] {
    memory_left = static_cast<int64_t>(limits.memory);
    return Sandbox(path, limits).Run(statement);
  });
  std::future<SqlAnswer> answer = task.get_future();
  std::thread worker([overdue, work = std::move(task)]() mutable { work(); });
  const std::chrono::duration<double> patience(limits.seconds + kGraceSeconds);
  if (answer.wait_for(patience) == std::future_status::timeout) {
    overdue->Start();
    worker.detach();
    throw TookTooLong(limits);
  }
  worker.join();
  return answer.get();
}

}  // namespace perfstream::sql
