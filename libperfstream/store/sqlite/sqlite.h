// A connection to a SQLite file.
#pragma once

#include <memory>
#include <string>

#include "store/sql/connection.h"

namespace perfstream::sql {

// Creates the file if it is absent.
std::unique_ptr<Connection> ConnectToSqlite(const std::string& path);

}  // namespace perfstream::sql
