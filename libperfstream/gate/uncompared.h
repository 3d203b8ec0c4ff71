// Explains a gate that had nothing to compare.
#pragma once

#include <deque>
#include <string>

#include "gate/metric_check.h"

namespace perfstream {

// Empty if some gated metric had a baseline or a budget.
std::string WhyNothingCompared(const std::deque<MetricCheck>& checks,
                               const BaselineSource& baselines, const Policy& policy);

}  // namespace perfstream
