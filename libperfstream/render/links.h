// Addresses on the forge that a result's `repository` label names. Each is empty if there is none.
#pragma once

#include <string>

#include "model/result.h"

namespace perfstream {

// A link in Markdown, or nothing unless `url` is a web address. `markdown` is not escaped.
std::string MarkdownLink(std::string_view markdown, std::string_view url);

std::string CommitUrl(const Labels& labels);
// At the commit that was pushed, since the forge may not have a trial merge.
std::string SourceUrl(const Labels& labels, const Cause& cause);

}  // namespace perfstream
