// Turns rows back into results.
#pragma once

#include "store/connection.h"

namespace perfstream::sql {

// Within a transaction.
void ReadResults(Connection& db, const HistoryQuery& query, const ResultVisitor& visit);

}  // namespace perfstream::sql
