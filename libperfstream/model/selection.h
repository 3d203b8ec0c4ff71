// Which results a Selection keeps.
#pragma once

#include "model/result.h"

namespace perfstream {

// Each key must match, by any one of the globs given for it. Only an empty glob matches a label
// that is absent, so "pr=*" asks for a pull request and "pr=" for none.
bool LabelsMatch(const std::vector<Label>& wanted, const Labels& labels);

// By test and labels.
bool Selects(const Selection& selection, const Result& result);
bool SelectsMetric(const Selection& selection, std::string_view metric);

}  // namespace perfstream
