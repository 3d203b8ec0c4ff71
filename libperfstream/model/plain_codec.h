// A short cut for the results that make up nearly every stream: samples alone, with no summary,
// verdict, scope, part or unknown field. It goes straight between bytes and Result, at a third of
// the cost of the generated messages. Each function returns false for any other result.
#pragma once

#include <string>
#include <string_view>

#include "model/result.h"

namespace perfstream {

bool EncodePlain(const Result& result, const Labels& labels, Role role, std::string& bytes);

// Leaves the labels to the caller, as `label_bytes`.
bool DecodePlain(std::string_view bytes, Result& result, std::string_view& label_bytes);

}  // namespace perfstream
