// Between the installed Result, which never changes, and the library's own.
#pragma once

#include <perfstream/results.h>

#include "model/result.h"

namespace perfstream {

results::Result ToPublic(const Result& result);
Result FromPublic(const results::Result& result);

}  // namespace perfstream
