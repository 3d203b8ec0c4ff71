#include "forge/comment.h"

#include <set>

#include "base/error.h"
#include "base/text.h"
#include "forge/markdown.h"
#include "forge/post.h"
#include "http/client.h"
#include "model/merge.h"

namespace perfstream {
namespace {

void DryRun(const PushResults& push, const CommentOptions& options, const std::string& markdown) {
  StandardOutput().Write(markdown);
  try {
    options.log("would post to " +
                http::DisplayUrl(CommentsUrl(CompleteAddress(options.address, push.pr))));
  } catch (const Error&) {
    // A step summary needs no pull request.
  }
}

void Post(const PushResults& push, const CommentOptions& options, const std::string& markdown) {
  bool posted = false;
  try {
    posted = PostComment(WithRootFound(CompleteAddress(options.address, push.pr)), markdown,
                         CommentMarker(options.key), options.log);
  } catch (const Error& error) {
    KeepComment(markdown, options.log);
    if (!options.if_possible) throw;
    return options.log(fmt::format("not posted: {}", error.what()));
  }
  if (!posted) KeepComment(markdown, options.log);
}

}  // namespace

Outcome CommentOn(ResultReader& in, const CommentOptions& options, Doubts& doubts) {
  if (!options.report_url.empty() && !IsWebAddress(options.report_url)) {
    throw Error("--report-url takes an http:// or https:// address");
  }
  const MachineRule& machine = options.policy.machine;
  PushResults push = KeepNewestPush(ReadMerged(in), machine, doubts);
  std::set<std::string> bots = ActiveBots(options.db, push, options.policy, doubts);
  bots.insert(push.known_bots.begin(), push.known_bots.end());
  bots.insert(options.expected_bots.begin(), options.expected_bots.end());
  const std::vector<std::string> absent = AbsentBots(bots, push, machine);
  push.results.push_back({.test = NewMarkerId(), .doubts = doubts.all()});
  const std::string markdown =
      CommentMarkdown(push, absent, machine, options.key, options.report_url);
  (options.dry_run ? DryRun : Post)(push, options, markdown);
  Outcome outcome{.warned = !absent.empty()};
  for (const Result& result : push.results) outcome.Add(result);
  return outcome;
}

}  // namespace perfstream
