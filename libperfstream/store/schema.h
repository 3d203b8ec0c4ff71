// The tables of a store, and their versions.
#pragma once

#include "store/connection.h"

namespace perfstream::sql {

// 0 where there is no store yet. Throws if a later release wrote it.
int64_t SchemaVersion(Connection& db);

// Creates the store, or brings it up to date.
void Migrate(Connection& db);

}  // namespace perfstream::sql
