// The answer to a user's SQL, as a table.
#pragma once

#include "render/grid.h"
#include "store/common/store.h"

namespace perfstream {

Grid GridOf(SqlAnswer answer);

}  // namespace perfstream
