#include "forge/comment.h"

#include "base/error.h"
#include "forge/markdown.h"
#include "forge/post.h"
#include "http/client.h"
#include "model/merge.h"

namespace perfstream {
namespace {

Push ReadPush(ResultReader& in, const CommentOptions& options) {
  Push push = NewestPush(ReadMerged(in));
  std::vector<std::string>& bots = push.known_bots;
  bots.insert(bots.end(), options.expected_bots.begin(), options.expected_bots.end());
  if (!options.db.empty() && !push.target.empty()) {
    for (std::string& bot : ActiveBots(options.db, push.target)) bots.push_back(std::move(bot));
  }
  return push;
}

void DryRun(const Push& push, const CommentOptions& options, const std::string& markdown) {
  StandardOutput().Write(markdown);
  try {
    Warn("would post to " + http::DisplayUrl(CommentsUrl(FindPlace(options.place, push.pr))));
  } catch (const Error&) {
    // A step summary needs no pull request.
  }
}

void Post(const Push& push, const CommentOptions& options, const std::string& markdown) {
  bool posted = false;
  try {
    posted = PostComment(FindPlace(options.place, push.pr), markdown, CommentMarker(options.key));
  } catch (const Error&) {
    KeepComment(markdown);
    throw;
  }
  if (!posted) KeepComment(markdown);
}

}  // namespace

Outcome CommentOn(ResultReader& in, const CommentOptions& options) {
  const Push push = ReadPush(in, options);
  const std::string markdown = CommentMarkdown(push, options.key);
  (options.dry_run ? DryRun : Post)(push, options, markdown);
  Outcome outcome;
  for (const Result& result : push.results) outcome.Add(result);
  return outcome;
}

}  // namespace perfstream
