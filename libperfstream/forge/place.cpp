#include "forge/place.h"

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "ci/job.h"
#include "http/client.h"
#include "json/json.h"

namespace perfstream {
namespace {

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

void Default(std::string& value, std::string_view fallback) {
  if (value.empty()) value = fallback;
}

void ReadEvent(const std::string& path, Place& place) {
  if (path.empty() || !FileExists(path)) return;
  const Json event = Json::Parse(ReadFile(path), path);
  if (const Json* request = event.Find("pull_request")) {
    const Json* head = request->Find("head");
    const Json* source = head == nullptr ? nullptr : head->Find("repo");
    place.from_fork = source != nullptr && source->Text("full_name") != place.repo;
  } else if (const Json* issue = event.Find("issue"); issue && issue->Has("pull_request")) {
    place.pr = issue->Text("number");
  } else if (const Json* run = event.Find("workflow_run")) {
    const auto requests = run->Items("pull_requests");
    if (requests.size() == 1) place.pr = requests[0].Text("number");
  }
}

Place InGitHubActions() {
  Place place{Forge::kGitHub, Environment("GITHUB_API_URL"), Environment("GITHUB_REPOSITORY")};
  ReadEvent(Environment("GITHUB_EVENT_PATH"), place);
  return place;
}

Place InGitLabCi() {
  // A fork's pipeline runs in the fork, but the request belongs to the project that it is for.
  Place place{Forge::kGitLab, Environment("CI_API_V4_URL"),
              Environment("CI_MERGE_REQUEST_PROJECT_ID"), Environment("CI_MERGE_REQUEST_IID")};
  const std::string source = Environment("CI_MERGE_REQUEST_SOURCE_PROJECT_ID");
  place.from_fork = !source.empty() && source != place.repo;
  Default(place.repo, Environment("CI_PROJECT_ID"));
  return place;
}

// From CHANGE_URL, the request's own page.
Place InJenkins() {
  Place place{.from_fork = !Environment("CHANGE_FORK").empty()};
  const std::string page = Environment("CHANGE_URL");
  const size_t scheme = page.find("://");
  const size_t path = scheme == std::string::npos ? scheme : page.find('/', scheme + 3);
  if (path == std::string::npos) return place;
  const std::string site = page.substr(0, path);
  size_t end = std::min(page.rfind("/-/merge_requests/"), page.rfind("/merge_requests/"));
  if (end != std::string::npos) {
    place.forge = Forge::kGitLab;
    place.api_url = site + "/api/v4";
  } else if (end = page.rfind("/pull/"); end != std::string::npos) {
    const bool hosted = site == "https://github.com" || site.ends_with(".ghe.com");
    place.forge = Forge::kGitHub;
    place.api_url = hosted ? "https://api." + site.substr(scheme + 3) : site + "/api/v3";
  }
  if (place.forge && end > path) place.repo = page.substr(path + 1, end - path - 1);
  return place;
}

Place InCi() {
  if (Environment("GITLAB_CI") == "true") return InGitLabCi();
  if (Environment("GITHUB_ACTIONS") == "true") return InGitHubActions();
  if (!Environment("CHANGE_ID").empty()) return InJenkins();
  // A container that a job starts may be handed only some of the job's variables.
  if (!Environment("CI_API_V4_URL").empty()) return InGitLabCi();
  if (!Environment("GITHUB_REPOSITORY").empty()) return InGitHubActions();
  return {};
}

std::optional<Forge> ForgeOfApi(std::string_view url) {
  if (url.ends_with("/api/v4")) return Forge::kGitLab;
  if (url.ends_with("/api/v3") || url == "https://api.github.com" || url.ends_with(".ghe.com")) {
    return Forge::kGitHub;
  }
  return std::nullopt;
}

Forge ForgeOfToken() {
  const bool github = !Environment(TokenVariable(Forge::kGitHub)).empty();
  const bool gitlab = !Environment(TokenVariable(Forge::kGitLab)).empty();
  if (github != gitlab) return github ? Forge::kGitHub : Forge::kGitLab;
  if (!github) throw Error("there is no token; set GITHUB_TOKEN or GITLAB_TOKEN");
  throw Error("both GITHUB_TOKEN and GITLAB_TOKEN are set; unset the one that is not meant");
}

bool IsRepo(Forge forge, const std::string& repo) {
  const std::vector<std::string_view> parts = Split(repo, '/');
  const bool sound = std::none_of(parts.begin(), parts.end(), [](std::string_view part) {
    return part.empty() || part == "." || part == ".." || http::UrlEncode(part) != part;
  });
  if (forge == Forge::kGitHub) return sound && parts.size() == 2;
  return sound && (parts.size() >= 2 || IsDigits(repo));
}

void Validate(Forge forge, const Place& place) {
  http::Origin(place.api_url);
  if (place.repo.empty()) throw Error("no CI job names the repository; give --repo OWNER/NAME");
  if (!IsRepo(forge, place.repo)) {
    throw Error("the repository {} is not OWNER/NAME", Quote(http::DisplayUrl(place.repo)));
  }
  if (place.pr.empty()) throw Error("no CI job or label names the pull request; give --pr N");
  if (!IsDigits(place.pr)) throw Error("the pull request {} is not a number", Quote(place.pr));
}

}  // namespace

const char* TokenVariable(Forge forge) {
  return forge == Forge::kGitHub ? "GITHUB_TOKEN" : "GITLAB_TOKEN";
}

Place FindPlace(Place given, const std::string& labelled_pr) {
  Place place = std::move(given);
  while (place.api_url.ends_with('/')) place.api_url.pop_back();
  place.forge = ForgeOfApi(place.api_url);
  const Place ci = InCi();
  // A job on one forge says nothing about a request on the other.
  if (!place.forge || !ci.forge || place.forge == ci.forge) {
    if (!place.forge) place.forge = ci.forge;
    Default(place.api_url, ci.api_url);
    Default(place.repo, ci.repo);
    Default(place.pr, ci.pr.empty() ? CurrentCiJob().pr : ci.pr);
    place.from_fork = ci.from_fork;
  }
  const Forge forge = place.forge ? *place.forge : ForgeOfToken();
  place.forge = forge;
  Default(place.api_url,
          forge == Forge::kGitHub ? "https://api.github.com" : "https://gitlab.com/api/v4");
  while (place.api_url.ends_with('/')) place.api_url.pop_back();
  Default(place.pr, labelled_pr);
  Validate(forge, place);
  return place;
}

}  // namespace perfstream
