// A HistoryQuery as a URL's query or a form's body: "test=blur%2A&label=host%3Dmac-1&last=50".
#pragma once

#include <string>
#include <string_view>

#include "store/common/history_query.h"

namespace perfstream {

std::string EncodeHistoryQuery(const HistoryQuery& query);
// Throws RequestError at a name or a value that it does not know.
HistoryQuery DecodeHistoryQuery(std::string_view text);

}  // namespace perfstream
