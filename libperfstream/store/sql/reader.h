// Turns rows back into results.
#pragma once

#include "store/sql/connection.h"

namespace perfstream::sql {

// Visits each result or marker in a column of subunit packets. Throws if they are damaged.
void DecodePackets(const Connection& db, std::string packets,
                   const std::function<void(Result&)>& visit);

// Within a transaction.
void ReadResults(Connection& db, const HistoryQuery& query, const ResultVisitor& visit);

}  // namespace perfstream::sql
