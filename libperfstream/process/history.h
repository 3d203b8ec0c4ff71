// Reading a store through perfstream-history, for the programs that must not load its libraries.
#pragma once

#include "process/program.h"

namespace perfstream {

// An empty `db` stands for $PERFSTREAM_DB. Throws if the program is not installed.
Captured AskHistory(const std::string& db, std::vector<std::string> options,
                    std::string_view input = {});

}  // namespace perfstream
