// Asks perfstream-history for a baseline, so that the gate need not load the database libraries.
#pragma once

#include <string>
#include <vector>

#include "baseline/stream/stream_baseline.h"

namespace perfstream {

struct StoreRequest {
  std::string db;  // empty for $PERFSTREAM_DB
  std::string policy_file;
  std::string against;
};

// --db always means the store. $PERFSTREAM_DB does so only for a run without its own baseline.
bool BaselineIsStored(const std::vector<Result>& run, const StoreRequest& request);

// Returns the doubts that perfstream-history had, and has printed.
std::vector<Doubt> AddStoredBaseline(const std::vector<Result>& run, const StoreRequest& request,
                                     StreamBaseline& baseline);

}  // namespace perfstream
