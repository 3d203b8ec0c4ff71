#include "store/postgres/postgres.h"

#include <libpq-fe.h>
#include <poll.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/clock.h"
#include "base/io.h"
#include "base/number.h"
#include "base/text.h"
#include "store/postgres/query_scan.h"
#include "store/sql/untrusted.h"

namespace perfstream::sql {
namespace {

using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;
using ReplyVisitor = std::function<void(const PGresult*)>;

// The server's limit of time comes first, unless the network has gone.
constexpr double kGraceSeconds = 2;
constexpr size_t kMaxRowBytes = 1 << 20;
constexpr std::string_view kRowTooLarge = "perfstream_row_too_large";

// A read-only transaction does not stop a superuser's functions. Those that write, read files or
// run other SQL are all volatile, but for a few named here. The last four fill memory in one call.
constexpr const char* kForbiddenFunctions = R"(
SELECT proname::text FROM pg_proc WHERE proname = ANY (string_to_array(?, ' ')::name[]) AND
  CASE WHEN pronamespace <> 'pg_catalog'::regnamespace THEN provolatile <> 'i'
       WHEN provolatile = 'v' THEN proname NOT IN ('random', 'clock_timestamp')
       ELSE proname ~ '_to_xml' OR
            proname IN ('current_setting', 'repeat', 'lpad', 'rpad', 'array_fill') END)";

enum Type : Oid {
  kBool = 16,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kFloat4 = 700,
  kFloat8 = 701,
  kTimestamp = 1114,
  kTimestampWithZone = 1184,
  kNumeric = 1700,
};

std::string_view Field(const PGresult* reply, int column) {
  return {PQgetvalue(reply, 0, column), static_cast<size_t>(PQgetlength(reply, 0, column))};
}

std::string_view Diagnostic(const PGresult* reply, int code) {
  const char* text = PQresultErrorField(reply, code);
  return text ? text : "";
}

std::string OneLine(std::string_view message) {
  std::vector<std::string> words;
  for (const std::string_view word : Words(message)) words.emplace_back(word);
  return Join(words, " ");
}

// In the binary format, where all our numbers are eight bytes, the most significant first.
class BinaryRow : public SqlRow {
 public:
  explicit BinaryRow(const PGresult* reply) : reply_(reply) {}

  bool IsNull(int column) const override { return PQgetisnull(reply_, 0, column) != 0; }
  int64_t Integer(int column) const override {
    uint64_t bits = 0;
    for (const char byte : Bytes(column)) bits = bits << 8 | static_cast<uint8_t>(byte);
    return static_cast<int64_t>(bits);
  }
  double Real(int column) const override { return std::bit_cast<double>(Integer(column)); }
  std::string_view Bytes(int column) const override { return Field(reply_, column); }

 private:
  const PGresult* reply_;
};

class Parameters {
 public:
  explicit Parameters(const std::vector<Value>& values) {
    texts_.reserve(values.size());
    for (const Value& value : values) std::visit([this](auto held) { Add(held); }, value);
  }

  bool Send(PGconn* connection, const std::string& statement, bool binary_reply) const {
    return PQsendQueryParams(connection, statement.c_str(), static_cast<int>(data_.size()), nullptr,
                             data_.data(), lengths_.data(), formats_.data(), binary_reply) != 0;
  }

 private:
  void Add(Null) { Push(nullptr, 0, false); }
  void Add(int64_t value) { Add(std::string_view(std::to_string(value))); }
  void Add(double value) { Add(std::string_view(FormatExact(value))); }
  void Add(std::string_view text) { Push(texts_.emplace_back(text).c_str(), 0, false); }
  void Add(Blob blob) {
    Push(blob.bytes.empty() ? "" : blob.bytes.data(), blob.bytes.size(), true);
  }

  void Push(const char* data, size_t length, bool binary) {
    data_.push_back(data);
    lengths_.push_back(static_cast<int>(length));
    formats_.push_back(binary);
  }

  std::vector<std::string> texts_;
  std::vector<const char*> data_;
  std::vector<int> lengths_;
  std::vector<int> formats_;
};

std::string NumberPlaceholders(std::string_view statement) {
  std::string numbered;
  int count = 0;
  for (const char c : statement) {
    c == '?' ? numbered.append("$").append(std::to_string(++count)) : numbered += c;
  }
  return numbered;
}

// As SQLite would give it.
void AddCell(const PGresult* reply, int column, AnswerBuilder& answer) {
  if (PQgetisnull(reply, 0, column)) return answer.AddNull();
  const std::string_view text = Field(reply, column);
  switch (PQftype(reply, column)) {
    case kBool:
      return answer.AddNumber(text == "t" ? "1" : "0");
    case kInt2:
    case kInt4:
    case kInt8:
      return answer.AddNumber(std::string(text));
    case kFloat4:
    case kFloat8:
    case kNumeric:
      return answer.AddReal(ParseNumber(text).value_or(NAN));
    case kTimestamp:
    case kTimestampWithZone:
      if (const auto time = ParseTime(text)) return answer.AddText(FormatTime(*time));
      [[fallthrough]];
    default:
      answer.AddText(text);
  }
}

// libpq quotes what it cannot understand, which could be the password.
void RefuseMalformed(const std::string& url) {
  PQconninfoOption* parsed = PQconninfoParse(url.c_str(), nullptr);
  PQconninfoFree(parsed);
  const std::string_view rest = std::string_view(url).substr(url.find("://") + 3);
  const size_t at = rest.rfind('@');
  if (parsed && (at == rest.npos || rest.find_first_of("@/") == at)) return;
  throw Error("{}: the URL is malformed; in a name or password write @ as %40, / as %2F, % as %25",
              StoreName(url));
}

class Postgres : public Connection {
 public:
  explicit Postgres(const std::string& url) : name_(StoreName(url)) {
    RefuseMalformed(url);
    // The URL overrides what comes before it.
    const char* keys[] = {"connect_timeout", "fallback_application_name", "dbname",
                          "client_encoding", nullptr};
    const char* values[] = {Environment("PGCONNECT_TIMEOUT").empty() ? "30" : nullptr, "perfstream",
                            url.c_str(), "UTF8", nullptr};
    connection_.reset(PQconnectdbParams(keys, values, 1));
    if (PQstatus(connection_.get()) != CONNECTION_OK) throw Failure();
    PQsetNoticeProcessor(
        connection_.get(), [](void*, const char*) {}, nullptr);
  }

  Dialect dialect() const override { return Dialect::kPostgres; }
  const std::string& name() const override { return name_; }

  uint64_t Execute(const std::string& statement, const std::vector<Value>& values,
                   const SqlRowVisitor& visit) override {
    uint64_t changed = 0;
    Exchange(Parameters(values).Send(connection_.get(), NumberPlaceholders(statement), true),
             [&](const PGresult* reply) {
               if (PQntuples(reply) > 0) return visit(BinaryRow(reply));
               changed = ParseInteger(PQcmdTuples(const_cast<PGresult*>(reply))).value_or(0);
             });
    return changed;
  }

  void ExecuteScript(const std::string& statements) override {
    Exchange(PQsendQuery(connection_.get(), statements.c_str()) != 0, [](const PGresult*) {});
  }

  void BeginReading() override {
    ExecuteScript("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL jit = off");
  }

  // A writer whose machine has gone must not keep the lock. The key spells "perfstrm".
  void BeginWriting() override {
    ExecuteScript(
        "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL jit = off;"
        "SET LOCAL lock_timeout = '10min'; SET LOCAL idle_in_transaction_session_timeout = '2min';"
        "SELECT pg_advisory_xact_lock(8099005289244947053)");
  }

  SqlAnswer ExecuteUntrusted(const std::string& statement, const SqlLimits& limits) override {
    const PostgresQuery query = ScanPostgresQuery(statement);
    const Transaction transaction(*this, Transaction::kRead);
    Execute(kForbiddenFunctions, {Join(query.callable, " ")}, [](const SqlRow& row) {
      throw RequestError("the function {} is not allowed in a read-only query",
                         Quote(row.Bytes(0)));
    });
    Confine(limits);
    // libpq holds a whole row, so the server has to refuse a huge one.
    const std::string wrapped = fmt::format(
        "SELECT * FROM (SELECT * FROM ({}\n) AS asked LIMIT {}) AS perfstream_row WHERE "
        "CASE WHEN octet_length(perfstream_row::text) <= {} THEN true "
        "ELSE CAST('{}' || octet_length(perfstream_row::text) AS boolean) END",
        query.text, limits.rows + 1, kMaxRowBytes, kRowTooLarge);
    AnswerBuilder answer(limits);
    bool first = true;
    const auto take = [&](const PGresult* reply) {
      const int columns = PQnfields(reply);
      for (int i = 0; first && i < columns; ++i) answer.AddColumn(PQfname(reply, i));
      first = false;
      if (PQntuples(reply) == 0 || !answer.StartRow()) return;
      for (int i = 0; i < columns; ++i) AddCell(reply, i, answer);
    };
    Exchange(Parameters({}).Send(connection_.get(), wrapped, false), take, &limits);
    return answer.Finish();
  }

 private:
  void Confine(const SqlLimits& limits) {
    ExecuteScript(
        fmt::format("SET LOCAL standard_conforming_strings = on; SET LOCAL TimeZone = 'UTC';"
                    "SET LOCAL DateStyle = 'ISO'; SET LOCAL extra_float_digits = 1;"
                    "SET LOCAL statement_timeout = {:.0f}",
                    std::clamp(limits.seconds * 1000, 1.0, 2e9)));
    const char* superuser = PQparameterStatus(connection_.get(), "is_superuser");
    if (!superuser || std::string_view(superuser) != "on") return;
    ExecuteScript(fmt::format("SET LOCAL temp_file_limit = {}", limits.memory >> 10));
    if (PQserverVersion(connection_.get()) >= 140000)
      ExecuteScript("SET LOCAL ROLE pg_read_all_data");
  }

  Error Failure() const {
    return Error("{}: {}", name_, OneLine(PQerrorMessage(connection_.get())));
  }

  // `limits` is set for a user's SQL.
  [[noreturn]] void Refuse(const PGresult* reply, const SqlLimits* limits) const {
    const std::string_view state = Diagnostic(reply, PG_DIAG_SQLSTATE);
    const std::string_view message = Diagnostic(reply, PG_DIAG_MESSAGE_PRIMARY);
    if (state.empty()) throw Failure();
    if (!limits || state.starts_with("57P")) throw Error("{}: {}", name_, message);
    if (state == "57014") throw TookTooLong(*limits);
    if (state == "25006" || message.find("data-modifying") != message.npos) throw NotOnlyReading();
    if (message.find(kRowTooLarge) != message.npos) {
      throw RequestError("a row is larger than the limit of {} MiB", kMaxRowBytes >> 20);
    }
    throw RequestError("{}", message);
  }

  // Visits the reply to what was sent, a row at a time.
  void Exchange(bool sent, const ReplyVisitor& visit, const SqlLimits* limits = nullptr) {
    if (!sent) throw Failure();
    PQsetSingleRowMode(connection_.get());
    const double deadline = limits ? MonotonicNow() + limits->seconds + kGraceSeconds : 0;
    bool failed = false;
    try {
      while (true) {
        if (limits && !Await(deadline)) throw TookTooLong(*limits);
        const Reply reply(PQgetResult(connection_.get()), PQclear);
        if (!reply) return;
        failed = PQresultStatus(reply.get()) == PGRES_FATAL_ERROR;
        if (failed) Refuse(reply.get(), limits);
        visit(reply.get());
      }
    } catch (...) {
      Abandon(failed);
      throw;
    }
  }

  bool Await(double deadline) {
    while (PQisBusy(connection_.get())) {
      const double left = deadline - MonotonicNow();
      if (left <= 0) return false;
      pollfd socket{PQsocket(connection_.get()), POLLIN, 0};
      poll(&socket, 1, static_cast<int>(std::min(left, 1.0) * 1000) + 1);
      if (!PQconsumeInput(connection_.get())) throw Failure();
    }
    return true;
  }

  // Ends the statement in hand. A server that will not answer is left, for good.
  void Abandon(bool ended) {
    if (PGcancel* cancel = ended ? nullptr : PQgetCancel(connection_.get())) {
      char ignored[256];
      PQcancel(cancel, ignored, sizeof ignored);
      PQfreeCancel(cancel);
    }
    const double deadline = MonotonicNow() + kGraceSeconds;
    while (PQstatus(connection_.get()) == CONNECTION_OK && Await(deadline)) {
      if (!Reply(PQgetResult(connection_.get()), PQclear)) return;
    }
    connection_.reset();
  }

  std::string name_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
};

}  // namespace

std::unique_ptr<Connection> ConnectToPostgres(const std::string& url) {
  return std::make_unique<Postgres>(url);
}

}  // namespace perfstream::sql
