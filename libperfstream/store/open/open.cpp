#include "store/open/open.h"

#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "store/remote/remote.h"
#include "store/sql/schema.h"
#include "store/sql/sql_store.h"
#include "store/sqlite/sqlite.h"
#ifdef PERFSTREAM_POSTGRES
#include "store/postgres/postgres.h"
#endif

namespace perfstream {
namespace {

// Null for a file that is neither there nor to be made.
std::unique_ptr<sql::Connection> Connect(const std::string& db, bool create) {
  if (IsPostgres(db)) {
#ifdef PERFSTREAM_POSTGRES
    return sql::ConnectToPostgres(db);
#else
    throw Error("{}: perfstream was built without PostgreSQL; install libpq and build it again",
                StoreName(db));
#endif
  }
  if (db.find("://") != db.npos || StoreName(db) != db) {
    throw Error("{}: a store is a file, a postgresql:// URL or an http:// URL", StoreName(db));
  }
  return create || FileExists(db) ? sql::ConnectToSqlite(db) : nullptr;
}

}  // namespace

bool IsPostgres(const std::string& db) {
  return db.starts_with("postgresql://") || db.starts_with("postgres://");
}

std::string StoreAddress(const std::string& db) {
  std::string address = db.empty() ? Environment("PERFSTREAM_DB") : db;
  if (address.empty()) throw Error("name the store with --db, or in $PERFSTREAM_DB");
  return address;
}

std::unique_ptr<Store> OpenStore(const std::string& db, IfAbsent if_absent) {
  const std::string address = StoreAddress(db);
  if (IsWebAddress(address)) {
    return OpenRemoteStore(address);
  }
  const bool create = if_absent == IfAbsent::kCreate;
  std::unique_ptr<sql::Connection> connection = Connect(address, create);
  if (connection && (create || sql::SchemaVersion(*connection) > 0)) {
    return sql::OpenSqlStore(std::move(connection));
  }
  if (if_absent == IfAbsent::kFail) throw Error("{}", AbsenceOfStore(address));
  return nullptr;
}

std::string AbsenceOfStore(const std::string& db) {
  return StoreName(StoreAddress(db)) + ": there is no store here yet; perfstream-record makes one";
}

}  // namespace perfstream
