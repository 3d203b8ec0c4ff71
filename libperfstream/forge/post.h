// Keeping one comment up to date on a pull or merge request.
#pragma once

#include <string>

#include "forge/api.h"

namespace perfstream {

// Where the request's comments are listed and created.
std::string CommentsUrl(const PullRequestAddress& address);

// Edits the token's own comment that ends in `marker`, or creates one. Says why and returns false
// where the job may not write, as is normal for a fork. Throws on any other trouble.
bool PostComment(const PullRequestAddress& address, const std::string& markdown,
                 const std::string& marker, const ProgressLog& log);

// Puts a comment that could not be posted on standard output, and in GitHub's step summary.
void KeepComment(const std::string& markdown, const ProgressLog& log);

}  // namespace perfstream
