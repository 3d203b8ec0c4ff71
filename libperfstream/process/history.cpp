#include "process/history.h"

#include <cstdlib>

#include "base/error.h"

namespace perfstream {

// Not as an option, since the address may hold a password and anybody can list those.
void UseStore(const std::string& db) {
  if (!db.empty()) setenv("PERFSTREAM_DB", db.c_str(), 1);
}

std::vector<std::string> HistoryCommand(const std::string& db, std::vector<std::string> options) {
  options.insert(options.begin(), "perfstream-history");
  if (!FindProgram(options[0]))
    throw Error("--db needs perfstream-history, which is not installed");
  UseStore(db);
  return options;
}

Captured AskHistory(const std::string& db, std::vector<std::string> options) {
  return Capture(HistoryCommand(db, std::move(options)));
}

}  // namespace perfstream
