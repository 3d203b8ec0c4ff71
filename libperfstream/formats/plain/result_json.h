// Writes the plain JSON format, which plain_json.h reads. See perfstream-formats(5).
#pragma once

#include <string>

#include "json/json_writer.h"
#include "model/result.h"

namespace perfstream {

// One line for a single result, with its newline. result.schema.json lists the keys, most of which
// are left out when they are empty.
std::string ResultJson(const Result& result);

JsonObject LabelsJson(const Labels& labels);

}  // namespace perfstream
