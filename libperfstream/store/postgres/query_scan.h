// What a user's SQL would do on PostgreSQL, as far as its words tell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfstream::sql {

struct PostgresQuery {
  std::string text;  // without a closing semicolon
  // Every name that might be a function's: those before a parenthesis or after a dot.
  std::vector<std::string> callable;
};

// Refuses all but one query with balanced parentheses, which names none of the server's own tables.
PostgresQuery ScanPostgresQuery(std::string_view text);

}  // namespace perfstream::sql
