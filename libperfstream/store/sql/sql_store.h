// A store in a SQL database, of either kind.
#pragma once

#include <memory>

#include "store/sql/connection.h"

namespace perfstream::sql {

// Creates the tables if they are absent.
std::unique_ptr<Store> OpenSqlStore(std::unique_ptr<Connection> db);

}  // namespace perfstream::sql
