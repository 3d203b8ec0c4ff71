// The text of a comment.
#pragma once

#include <string>

#include "forge/bots.h"

namespace perfstream {

// GitHub's limit, with a margin. GitLab allows more, but nobody would read it.
constexpr size_t kMaxCommentBytes = 65000;

// The hidden last line by which a comment is found again. Throws if `key` is too long.
std::string CommentMarker(const std::string& key);

// At most kMaxCommentBytes. Where rows have to go, the least important go, and are counted.
std::string CommentMarkdown(const Push& push, const std::string& key);

}  // namespace perfstream
