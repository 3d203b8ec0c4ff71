#include "forge/post.h"

#include <fcntl.h>

#include <algorithm>

#include "base/io.h"
#include "base/text.h"
#include "forge/api.h"
#include "json/json.h"
#include "process/interrupt.h"
#include "render/escape.h"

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
Json Answer(const Api& api, const http::Response& response) {
  if (!response.ok()) throw api.Refusal(response);
  const std::string_view body = Trim(response.body);
  if (!body.starts_with('{') && !body.starts_with('[')) {
    throw Error("{}: the answer is not JSON; is --api-url the address of the API?",
                http::DisplayUrl(response.url));
  }
  return Json::Parse(response.body, http::DisplayUrl(response.url));
}

std::vector<Comment> MarkedComments(Api& api, const Place& place, const std::string& marker) {
  std::vector<Comment> marked;
  std::optional<std::string> url = CommentsUrl(place) + "?per_page=100";
  for (int pages = 0; url; ++pages) {
    if (pages == kMaxPages) throw Error("the request has over {} pages of comments", kMaxPages);
    const http::Response response = api.Call("GET", *url);
    const Json page = Answer(api, response);
    for (const Json& item : page.Items()) {
      if (EndsInMarker(item.Text("body"), marker)) marked.push_back(CommentOf(item));
    }
    url = Api::NextPage(response);
  }
  if (place.forge == Forge::kGitLab) std::reverse(marked.begin(), marked.end());
  return marked;  // oldest first
}

// Anybody can type the marker, and a token that may write can edit other people's comments.
std::vector<Comment> OwnComments(Api& api, const Place& place, const std::string& marker) {
  std::vector<Comment> comments = MarkedComments(api, place, marker);
  if (comments.empty()) return comments;
  // The token of a GitHub app, such as Actions, is refused this; its comments are a bot's.
  const http::Response response = api.Call("GET", place.api_url + "/user");
  if (response.status >= 500) throw api.Refusal(response);
  const Json user = response.ok() ? Answer(api, response) : Json();
  const std::string self = user.Has("id") ? user.Text("id") : "";
  std::erase_if(comments, [&](const Comment& comment) {
    return self.empty() || comment.author.empty() ? comment.by_person : comment.author != self;
  });
  return comments;
}

http::Response Edit(Api& api, const Place& place, const std::string& id, const std::string& json) {
  const std::string tail = "/" + http::UrlEncode(id);
  if (place.forge == Forge::kGitLab) return api.Call("PUT", CommentsUrl(place) + tail, json);
  return api.Call("PATCH", place.api_url + "/repos/" + place.repo + "/issues/comments" + tail,
                  json);
}

http::Response EditOrCreate(Api& api, const Place& place, const std::string& markdown,
                            const std::string& marker) {
  const std::string json = fmt::format("{{\"body\": {}}}", JsonString(markdown));
  for (const Comment& comment : OwnComments(api, place, marker)) {
    http::Response response = Edit(api, place, comment.id, json);
    // It may have been deleted meanwhile, or be another bot's.
    if (response.status != 404 && response.status != 403) return response;
  }
  return api.Call("POST", CommentsUrl(place), json);
}

}  // namespace

std::string CommentsUrl(const Place& place) {
  if (place.forge == Forge::kGitLab) {
    return fmt::format("{}/projects/{}/merge_requests/{}/notes", place.api_url,
                       http::UrlEncode(place.repo), place.pr);
  }
  return fmt::format("{}/repos/{}/issues/{}/comments", place.api_url, place.repo, place.pr);
}

bool PostComment(const Place& place, const std::string& markdown, const std::string& marker) {
  const char* variable = TokenVariable(place.forge.value_or(Forge::kGitHub));
  std::string token(Trim(Environment(variable)));
  if (token.empty()) {
    if (!place.from_fork) throw Error("there is no token; set {}", variable);
    Warn(fmt::format("not posted: this fork's job has no {}", variable));
    return false;
  }
  Api api(place, std::move(token));
  http::Response response = EditOrCreate(api, place, markdown, marker);
  // A server that failed to answer may yet have made the comment, so each try looks for it first.
  for (int posts = 1; response.status >= 500 && posts < kMaxPosts; ++posts) {
    Sleep(posts);
    response = EditOrCreate(api, place, markdown, marker);
  }
  if (response.status == 403) {
    Warn(fmt::format("not posted: {}", api.Refusal(response).what()));
    return false;
  }
  const Json comment = Answer(api, response);
  const std::string page = comment.Text("html_url");
  Warn(fmt::format("{} {}", response.status == 201 ? "posted" : "updated",
                   page.empty() ? "the comment on request " + place.pr : page));
  return true;
}

void KeepComment(const std::string& markdown) {
  StandardOutput().Write(markdown);
  StandardOutput().Flush();
  const std::string path = Environment("GITHUB_STEP_SUMMARY");
  if (path.empty()) return;
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor < 0) return Warn(SystemError(path).what());
  Output summary = Output::ToDescriptor(descriptor, path);
  summary.Write(markdown);
  summary.Flush();
}

}  // namespace perfstream
