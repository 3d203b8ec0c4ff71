// The single results inside a merged one.
#pragma once

#include <functional>

#include "model/result.h"

namespace perfstream {

// Calls `visit` with each result that was merged, whole again, or with `result` if it is single.
void ForEachPart(const Result& result, const std::function<void(const Result&)>& visit);

// Those of all its parts.
std::vector<std::string> ProfilesOf(const Result& result);

// Edits each part, dropping those for which `edit` returns false. False if none is left.
bool EditParts(Result& result, const std::function<bool(Result&)>& edit);

// `factor` leads to the new unit.
std::shared_ptr<const Verdict> InUnit(const std::shared_ptr<const Verdict>& verdict,
                                      std::optional<double> factor);

}  // namespace perfstream
