#include "ci/request.h"

#include <algorithm>

#include "ci/job.h"

namespace perfstream {
namespace {

PullRequestAddress OnGitHub() {
  const CiJob job = JobUnder(CiService::kGitHub);
  return {Forge::kGitHub, Environment("GITHUB_API_URL"), Environment("GITHUB_REPOSITORY"),
          job.pr.empty() ? job.related_pr : job.pr, job.from_fork};
}

PullRequestAddress OnGitLab() {
  const CiJob job = JobUnder(CiService::kGitLab);
  // A fork's pipeline runs in the fork, but the request belongs to the project that it is for.
  return {Forge::kGitLab, Environment("CI_API_V4_URL"),
          FirstVariable({"CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID"}),
          job.pr.empty() ? job.related_pr : job.pr, job.from_fork};
}

// Jenkins names the forge only by the address of the request's own page.
PullRequestAddress OfWebPage(const std::string& page) {
  PullRequestAddress address;
  const size_t scheme = page.find("://");
  const size_t path = scheme == std::string::npos ? scheme : page.find('/', scheme + 3);
  if (path == std::string::npos) return address;
  const std::string site = page.substr(0, path);
  size_t end = std::min(page.rfind("/-/merge_requests/"), page.rfind("/merge_requests/"));
  if (end != std::string::npos) {
    address = {.forge = Forge::kGitLab, .api_url = site + "/api/v4", .root_is_guessed = true};
  } else if (end = page.rfind("/pull/"); end != std::string::npos) {
    const bool hosted = site == "https://github.com" || site.ends_with(".ghe.com");
    address = {Forge::kGitHub,
               hosted ? "https://api." + site.substr(scheme + 3) : site + "/api/v3"};
  }
  if (address.forge && end > path) address.repo = page.substr(path + 1, end - path - 1);
  return address;
}

}  // namespace

PullRequestAddress CurrentPullRequest() {
  const CiService service = CurrentCiService();
  if (service == CiService::kGitHub) return OnGitHub();
  if (service == CiService::kGitLab) return OnGitLab();
  PullRequestAddress address;
  // A container that a job starts may be handed only some of the job's variables.
  if (!Environment("CHANGE_ID").empty()) {
    address = OfWebPage(Environment("CHANGE_URL"));
    address.from_fork = JobUnder(CiService::kJenkins).from_fork;
  } else if (!Environment("CI_API_V4_URL").empty()) {
    address = OnGitLab();
  } else if (!Environment("GITHUB_REPOSITORY").empty()) {
    address = OnGitHub();
  }
  if (address.pr.empty()) address.pr = JobUnder(service).pr;
  return address;
}

}  // namespace perfstream
