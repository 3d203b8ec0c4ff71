#include "forge/post.h"

#include <fcntl.h>

#include <algorithm>

#include "base/encoding.h"
#include "base/io.h"
#include "base/text.h"
#include "forge/api.h"
#include "json/json.h"
#include "json/json_writer.h"
#include "process/interrupt.h"

namespace perfstream {
namespace {

constexpr int kMaxPages = 200;
constexpr int kMaxPosts = 3;

struct Comment {
  std::string id;
  std::string body;
  std::string author;
  bool by_person = false;
};

// A quotation of the comment holds the marker too, but not as its whole last line.
bool EndsInMarker(std::string_view body, const std::string& marker) {
  body = Trim(body);
  return body.substr(body.rfind('\n') + 1) == marker;
}

Comment CommentOf(const Json& item) {
  Comment comment{.id = item.At("id").Text(), .body = item.Text("body")};
  if (const Json* author = item.Find(item.Has("user") ? "user" : "author")) {
    comment.author = author->Text("id");
    comment.by_person = author->Text("type") == "User";
  }
  return comment;
}

// A proxy's sign-in page comes with status 200 too, and must not pass for success.
Json ParseAnswer(const ForgeApi& api, const http::Response& response) {
  if (!response.ok()) throw api.Refusal(response);
  const std::string_view body = Trim(response.body);
  if (!body.starts_with('{') && !body.starts_with('[')) {
    throw Error("{}: the answer is not JSON; is --api-url the address of the API?",
                http::DisplayUrl(response.url));
  }
  return Json::Parse(response.body, http::DisplayUrl(response.url));
}

std::vector<Comment> MarkedComments(ForgeApi& api, const PullRequestAddress& address,
                                    const std::string& marker) {
  std::vector<Comment> marked;
  std::optional<std::string> url = CommentsUrl(address) + "?per_page=100";
  for (int pages = 0; url; ++pages) {
    if (pages == kMaxPages) throw Error("the request has over {} pages of comments", kMaxPages);
    const http::Response response = api.Call("GET", *url);
    const Json page = ParseAnswer(api, response);
    for (const Json& item : page.Items()) {
      if (EndsInMarker(item.Text("body"), marker)) marked.push_back(CommentOf(item));
    }
    url = ForgeApi::NextPage(response);
  }
  if (address.forge == Forge::kGitLab) std::reverse(marked.begin(), marked.end());
  return marked;  // oldest first
}

// Anybody can type the marker, and a token that may write can edit other people's comments.
std::vector<Comment> OwnComments(ForgeApi& api, const PullRequestAddress& address,
                                 const std::string& marker) {
  std::vector<Comment> comments = MarkedComments(api, address, marker);
  if (comments.empty()) return comments;
  // The token of a GitHub app, such as Actions, is refused this; its comments are a bot's.
  const http::Response response = api.Call("GET", address.api_url + "/user");
  if (response.status >= 500) throw api.Refusal(response);
  const Json user = response.ok() ? ParseAnswer(api, response) : Json();
  const std::string self = user.Has("id") ? user.Text("id") : "";
  std::erase_if(comments, [&](const Comment& comment) {
    return self.empty() || comment.author.empty() ? comment.by_person : comment.author != self;
  });
  return comments;
}

http::Response Edit(ForgeApi& api, const PullRequestAddress& address, const std::string& id,
                    const std::string& json) {
  const std::string tail = "/" + PercentEncode(id);
  if (address.forge == Forge::kGitLab) return api.Call("PUT", CommentsUrl(address) + tail, json);
  return api.Call("PATCH", address.api_url + "/repos/" + address.repo + "/issues/comments" + tail,
                  json);
}

http::Response EditOrCreate(ForgeApi& api, const PullRequestAddress& address,
                            const std::string& markdown, const std::string& marker) {
  const std::string json = JsonObject().Add("body", markdown).text();
  for (const Comment& comment : OwnComments(api, address, marker)) {
    http::Response response = Edit(api, address, comment.id, json);
    // It may have been deleted meanwhile, or be another bot's.
    if (response.status != 404 && response.status != 403) return response;
  }
  return api.Call("POST", CommentsUrl(address), json);
}

}  // namespace

std::string CommentsUrl(const PullRequestAddress& address) {
  if (address.forge == Forge::kGitLab) {
    return fmt::format("{}/projects/{}/merge_requests/{}/notes", address.api_url,
                       PercentEncode(address.repo), address.pr);
  }
  return fmt::format("{}/repos/{}/issues/{}/comments", address.api_url, address.repo, address.pr);
}

bool PostComment(const PullRequestAddress& address, const std::string& markdown,
                 const std::string& marker, const ProgressLog& log) {
  const Forge forge = address.forge.value_or(Forge::kGitHub);
  const char* variable = TokenVariable(forge);
  std::string token(Trim(Environment(variable)));
  if (token.empty()) {
    if (!address.from_fork) throw Error("there is no token; set {}", variable);
    log(fmt::format("not posted: this fork's job has no {}", variable));
    return false;
  }
  ForgeApi api(forge, std::move(token), log);
  http::Response response = EditOrCreate(api, address, markdown, marker);
  // A server that failed to answer may yet have made the comment, so each try looks for it first.
  for (int posts = 1; response.status >= 500 && posts < kMaxPosts; ++posts) {
    Sleep(posts);
    response = EditOrCreate(api, address, markdown, marker);
  }
  if (response.status == 403) {
    log(fmt::format("not posted: {}", api.Refusal(response).what()));
    return false;
  }
  const Json comment = ParseAnswer(api, response);
  const std::string page = comment.Text("html_url");
  log(fmt::format("{} {}", response.status == 201 ? "posted" : "updated",
                  page.empty() ? "the comment on request " + address.pr : page));
  return true;
}

void KeepComment(const std::string& markdown, const ProgressLog& log) {
  StandardOutput().Write(markdown);
  StandardOutput().Flush();
  const std::string path = Environment("GITHUB_STEP_SUMMARY");
  if (path.empty()) return;
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return log(SystemError(path).what());
  Output summary = Output::ToDescriptor(descriptor, path);
  summary.Write(markdown);
  summary.Flush();
}

}  // namespace perfstream
