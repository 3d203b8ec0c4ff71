#include "forge/address.h"

#include <algorithm>
#include <vector>

#include "base/encoding.h"
#include "base/error.h"
#include "base/io.h"
#include "base/text.h"
#include "http/client.h"

namespace perfstream {
namespace {

bool IsDigits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

void FillIfEmpty(std::string& value, std::string_view fallback) {
  if (value.empty()) value = fallback;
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
    return part.empty() || part == "." || part == ".." || PercentEncode(part) != part;
  });
  if (forge == Forge::kGitHub) return sound && parts.size() == 2;
  return sound && (parts.size() >= 2 || IsDigits(repo));
}

// Takes the first folder of the project's path for a part of GitLab's own address.
bool MoveRootDown(PullRequestAddress& address) {
  if (std::ranges::count(address.repo, '/') < 2) return false;
  const size_t slash = address.repo.find('/');
  address.api_url.insert(address.api_url.rfind("/api/v4"), "/" + address.repo.substr(0, slash));
  address.repo.erase(0, slash + 1);
  return true;
}

// It refuses in JSON, where a web server in front of it would send a page.
bool AnswersAsGitLab(const std::string& api_url) {
  try {
    const http::Response response = http::Send({.url = api_url + "/version"});
    return (response.ok() || response.status == 401) && Trim(response.body).starts_with('{');
  } catch (const Error&) {
    return false;  // It may redirect to a sign-in page elsewhere.
  }
}

void Validate(Forge forge, const PullRequestAddress& address) {
  http::Origin(address.api_url);
  if (address.repo.empty()) throw Error("no CI job names the repository; give --repo OWNER/NAME");
  if (!IsRepo(forge, address.repo)) {
    throw Error("the repository {} is not OWNER/NAME", Quote(http::DisplayUrl(address.repo)));
  }
  if (address.pr.empty()) throw Error("no CI job or label names the pull request; give --pr N");
  if (!IsDigits(address.pr)) throw Error("the pull request {} is not a number", Quote(address.pr));
}

}  // namespace

const char* TokenVariable(Forge forge) {
  return forge == Forge::kGitHub ? "GITHUB_TOKEN" : "GITLAB_TOKEN";
}

PullRequestAddress WithRootFound(PullRequestAddress address) {
  PullRequestAddress deeper = address;
  if (!address.root_is_guessed || !MoveRootDown(deeper) || AnswersAsGitLab(address.api_url))
    return address;
  do {
    if (AnswersAsGitLab(deeper.api_url)) return deeper;
  } while (MoveRootDown(deeper));
  return address;
}

PullRequestAddress CompleteAddress(PullRequestAddress given, const std::string& labelled_pr) {
  PullRequestAddress address = std::move(given);
  while (address.api_url.ends_with('/')) address.api_url.pop_back();
  address.forge = ForgeOfApi(address.api_url);
  PullRequestAddress ci = CurrentPullRequest();
  if (ci.root_is_guessed && !address.api_url.empty()) {
    for (PullRequestAddress deeper = ci; MoveRootDown(deeper);) {
      if (deeper.api_url == address.api_url) ci = deeper;
    }
  }
  address.root_is_guessed = ci.root_is_guessed && address.api_url.empty() && address.repo.empty();
  // A job on one forge says nothing about a request on the other.
  if (!address.forge || !ci.forge || address.forge == ci.forge) {
    if (!address.forge) address.forge = ci.forge;
    FillIfEmpty(address.api_url, ci.api_url);
    FillIfEmpty(address.repo, ci.repo);
    FillIfEmpty(address.pr, ci.pr);
    address.from_fork = ci.from_fork;
  }
  const Forge forge = address.forge ? *address.forge : ForgeOfToken();
  address.forge = forge;
  FillIfEmpty(address.api_url,
              forge == Forge::kGitHub ? "https://api.github.com" : "https://gitlab.com/api/v4");
  while (address.api_url.ends_with('/')) address.api_url.pop_back();
  FillIfEmpty(address.pr, labelled_pr);
  Validate(forge, address);
  return address;
}

}  // namespace perfstream
