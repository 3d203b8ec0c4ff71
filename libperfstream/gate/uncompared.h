// Explains a gate that had nothing to compare, on one machine or at all.
#pragma once

#include <deque>
#include <string>

#include "gate/metric_check.h"

namespace perfstream {

// Returns why nothing at all was compared, or else nothing, and warns of each machine left out.
std::string ExplainUncompared(const std::deque<MetricCheck>& checks,
                              const BaselineSource& baselines, const Policy& policy,
                              Doubts& doubts);

}  // namespace perfstream
