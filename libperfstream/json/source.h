// What the values of one parsed text share. Only json/ includes this.
#pragma once

#include <memory>
#include <memory_resource>
#include <string>

#include "json/json.h"

namespace perfstream {

struct Json::Source {
  std::string text;  // with its strings unescaped in place
  std::shared_ptr<const std::string> file;
  size_t first_line = 1;
  std::pmr::monotonic_buffer_resource values;
};

}  // namespace perfstream
