// median and geomean for users' SQL, as aggregates and over windows. PostgreSQL's are in
// schema.cpp.
#pragma once

struct sqlite3;

namespace perfstream::sql {

void AddSqliteFunctions(sqlite3* db);

}  // namespace perfstream::sql
