// A user's SQL on SQLite. It gets a connection that can only read, and a thread of its own, whose
// memory is counted and which need not be waited for.
#pragma once

#include <string>

#include "store/common/store.h"

namespace perfstream::sql {

SqlAnswer QueryInSandbox(const std::string& path, const std::string& statement,
                         const SqlLimits& limits);

// Must come before any other use of SQLite.
void MeterSqliteMemory();

}  // namespace perfstream::sql
