// One name for a function, however it was compiled.
#pragma once

#include <string>
#include <string_view>

namespace perfstream {

// Without return type, parameters, template arguments and the suffixes of a compiler's copies, so
// that a function keeps its name from one build to the next. A plain name stays as it is.
std::string PlainFunctionName(std::string_view name);

// The function of the C library that a program called, from that of its implementation:
// "strlen" for "__strlen_avx2".
std::string_view PublicLibraryName(std::string_view name);

}  // namespace perfstream
