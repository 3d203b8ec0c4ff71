// CTest's Test.xml. See ctest-to-subunit(1).
#pragma once

#include <string>

#include "formats/common/metric_defaults.h"
#include "formats/log/log_rules.h"

namespace perfstream {

// The latest Test.xml of a build tree or its Testing folder; any other path as it is.
std::string FindTestXml(const std::string& path);

// Rules that the user did not choose may not fit, so they cannot fail a test or the file.
void ReadCtest(const LogRules& rules, Input& input, ResultSink& sink, MetricDefaults& defaults);

}  // namespace perfstream
