// Reading a store through perfstream-history, for the programs that must not load its libraries.
#pragma once

#include "process/program.h"

namespace perfstream {

// Has the programs that we start use this store. If it is empty, they use $PERFSTREAM_DB.
void UseStore(const std::string& db);

// How its error ends when the store is sound but has nothing to give.
constexpr std::string_view kNoStoredResult = "no stored result matches";

// An empty `db` stands for $PERFSTREAM_DB. Throws if the program is not installed.
std::vector<std::string> HistoryCommand(const std::string& db, std::vector<std::string> options);

// Runs that command to its end.
Captured AskHistory(const std::string& db, std::vector<std::string> options);

}  // namespace perfstream
