// A benchmark that dies leaves no word in its own format, but its shell or runtime often does.
#pragma once

#include <string_view>

namespace perfstream {

// Whether a line of a log says that a process died, as "Segmentation fault (core dumped)" does.
bool ReportsCrash(std::string_view line);

// The same, or a report that a program may also print and then go on, such as Python's traceback.
// Both are cheap enough for every line of a log.
bool MayReportCrash(std::string_view line);

}  // namespace perfstream
