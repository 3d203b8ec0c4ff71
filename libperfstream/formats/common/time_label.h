// The one rule for dates in the labels `time` and `commit_time`. A date that cannot be read must
// never pass, since the store would file its result under the moment of recording.
#pragma once

#include <string>
#include <string_view>

#include "base/doubt.h"
#include "model/labels.h"

namespace perfstream {

// "2026-05-10T08:30:00Z", from a date with the year first or from seconds since 1970. Empty text
// stays empty. Throws for anything else, such as 10/05/2026 or a spreadsheet's serial number.
std::string TimeLabel(std::string_view text);

// The same for a date that a tool wrote by itself. The user cannot mend that, so one that is not
// understood is left out, with a note that names `file`.
std::string ToolTimeLabel(std::string_view text, std::string_view file, Doubts& doubts);

// Puts both labels through TimeLabel, unless they are in ISO 8601 already.
Labels WithValidTimes(const Labels& labels);

}  // namespace perfstream
