// A connection to PostgreSQL.
#pragma once

#include <memory>
#include <string>

#include "store/sql/connection.h"

namespace perfstream::sql {

std::unique_ptr<Connection> ConnectToPostgres(const std::string& url);

}  // namespace perfstream::sql
