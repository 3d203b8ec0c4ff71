// Explanations as text, Markdown and CSV.
#pragma once

#include <string>
#include <vector>

#include "model/result.h"

namespace perfstream {

// Whether a table should show it: the test looks slower, or some function really grew.
bool HasWhyToShow(const Result& result);

// These two are for a result that has an explanation. The text ends with links to the blamed lines.
std::string WhyWithLinks(const Result& result);
std::string WhyMarkdown(const Result& result);

// Of every result that has one.
std::string ExplanationsText(const std::vector<Result>& results);
std::string CausesCsv(const std::vector<Result>& results);

}  // namespace perfstream
