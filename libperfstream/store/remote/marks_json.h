// Marks, as they travel to and from a server.
#pragma once

#include <string>
#include <vector>

#include "json/json.h"
#include "model/mark.h"

namespace perfstream {

std::string MarksJson(const std::vector<Mark>& marks);
std::vector<Mark> MarksOf(const Json& json);  // Throws if it is not that.

}  // namespace perfstream
