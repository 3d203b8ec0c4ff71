// Asks perfstream-history for the profiles of tests' baselines.
#pragma once

#include <vector>

#include "baseline/stream/from_store.h"
#include "explain/pairing.h"

namespace perfstream {

// For each test, the results at its baseline's commit, or else the recent ones of that branch that
// are no newer. Throws if the store cannot be read.
std::vector<Result> StoredProfiles(const std::vector<ToExplain>& tests, const StoreRequest& request,
                                   const Policy& policy);

}  // namespace perfstream
