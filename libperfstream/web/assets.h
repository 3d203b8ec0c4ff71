// The files of assets/, and the chart library, which the build puts into the program.
#pragma once

#include <string_view>

namespace perfstream::web {

// Empty if there is none of that name.
std::string_view FindAsset(std::string_view name);

}  // namespace perfstream::web
