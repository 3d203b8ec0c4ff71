// Rows in words, the same in a report and in a comment. Nothing here is escaped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "render/rows.h"

namespace perfstream {

Grade WorstGrade(const std::vector<Row>& rows);
bool AnyVerdict(const std::vector<Row>& rows);
// Whether a reader must see it: it did not pass, it improved, or the policy accepted its slowdown.
bool IsNotable(const Row& row);

// Whether its word and its figures leave something unsaid.
bool NeedsReason(const Row& row);

// At most `bytes` long, with an ellipsis in the middle: names differ at both ends.
std::string Clip(std::string_view text, size_t bytes);

}  // namespace perfstream
