// Opening whichever kind of store an address names.
#pragma once

#include <memory>
#include <string>

#include "store/common/store.h"

namespace perfstream {

// `db` itself, or if that is empty, $PERFSTREAM_DB. Throws if both are.
std::string StoreAddress(const std::string& db);

enum class IfAbsent { kFail, kCreate, kNull };

// A SQLite file, a postgresql:// URL or an http:// URL, as for StoreAddress.
std::unique_ptr<Store> OpenStore(const std::string& db, IfAbsent if_absent);

// Says that there is no store at `db` yet.
std::string AbsenceOfStore(const std::string& db);

bool IsPostgres(const std::string& db);

}  // namespace perfstream
