// The JSON from which the pages are drawn. assets/api.js has its types.
#pragma once

#include <cstdint>
#include <string>

#include "json/json_writer.h"
#include "policy/policy.h"
#include "store/common/store.h"

namespace perfstream::web {

// Every series of the latest commits, and their steps.
JsonObject OverviewJson(Store& store, const Policy& policy);

// The series of one metric, by default the test's first. Throws a Refusal if there is none.
std::string GraphJson(Store& store, const Policy& policy, const std::string& test,
                      std::string metric, int64_t last);

}  // namespace perfstream::web
