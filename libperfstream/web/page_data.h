// The JSON from which the pages are drawn. assets/api.js has its types.
//
// A small step may show only once the machine's effect on the whole suite is taken out. The
// overview can do that, but a graph reads one test, so that it opens quickly in a large store.
// Therefore the overview hands its steps on to the graphs, and both pages mark the same commits.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "history/changes.h"
#include "json/json_writer.h"
#include "policy/policy.h"
#include "store/common/store.h"

namespace perfstream::web {

struct OverviewStep {
  std::string unit;
  Change change;  // without its series
};
using OverviewSteps = std::unordered_map<std::string, OverviewStep>;  // by the point after each

// Every series of the latest commits, and their steps, which are also added to `steps`.
JsonObject OverviewJson(Store& store, const Policy& policy, OverviewSteps& steps);

// The series of one metric, by default the test's first. Throws a Refusal if there is none.
std::string GraphJson(Store& store, const Policy& policy, const std::string& test,
                      std::string metric, int64_t last, const OverviewSteps& known);

}  // namespace perfstream::web
