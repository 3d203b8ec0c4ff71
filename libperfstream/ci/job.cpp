#include "ci/job.h"

#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "json/json.h"

namespace perfstream {
namespace {

// Takes the number out of "refs/pull/7/merge" or "refs/merge-requests/7/head".
void ReadReference(std::string_view reference, CiJob& job) {
  if (Consume(reference, "refs/pull/") || Consume(reference, "refs/merge-requests/")) {
    job.pr = reference.substr(0, reference.find('/'));
    job.may_be_merge = reference.ends_with("/merge");
  } else if (Consume(reference, "refs/heads/") || !reference.starts_with("refs/")) {
    job.branch = reference;
  }
}

CiJob GitHubJob() {
  CiJob job{.commit = Environment("GITHUB_SHA")};
  ReadReference(Environment("GITHUB_REF"), job);
  if (!Environment("GITHUB_REPOSITORY").empty()) {
    const std::string server = Environment("GITHUB_SERVER_URL");
    job.repository =
        (server.empty() ? "https://github.com" : server) + "/" + Environment("GITHUB_REPOSITORY");
    const std::string run = Environment("GITHUB_RUN_ID");
    if (!run.empty()) job.url = job.repository + "/actions/runs/" + run;
  }
  if (!Environment("GITHUB_HEAD_REF").empty()) job.branch = Environment("GITHUB_HEAD_REF");
  job.pr_target = Environment("GITHUB_BASE_REF");
  const std::string path = Environment("GITHUB_EVENT_PATH");
  const std::optional<std::string> text = path.empty() ? std::nullopt : ReadFileIfAny(path);
  if (!text) return job;
  const Json event = Json::Parse(*text, path);
  if (const Json* request = event.Find("pull_request")) {
    if (request->Has("number")) job.pr = request->Text("number");
    if (request->Has("head")) job.pr_head = request->At("head").Text("sha");
    // It may be stale, so the trial merge's own parent is preferred.
    if (request->Has("base")) job.pr_base = request->At("base").Text("sha");
    const Json* source = request->Has("head") ? request->At("head").Find("repo") : nullptr;
    job.from_fork = source && source->Text("full_name") != Environment("GITHUB_REPOSITORY");
  } else if (const Json* issue = event.Find("issue"); issue && issue->Has("pull_request")) {
    job.related_pr = issue->Text("number");
  } else if (const Json* run = event.Find("workflow_run")) {
    const auto& requests = run->Items("pull_requests");
    if (requests.size() == 1) job.related_pr = requests[0].Text("number");
  }
  return job;
}

CiJob GitLabJob() {
  CiJob job{.commit = Environment("CI_COMMIT_SHA"),
            .branch = FirstVariable({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"}),
            .repository = Environment("CI_PROJECT_URL"),
            .url = Environment("CI_JOB_URL"),
            .pr = Environment("CI_MERGE_REQUEST_IID"),
            .pr_head = Environment("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
            .pr_base = FirstVariable(
                {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"}),
            .pr_target = Environment("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")};
  const std::string source = Environment("CI_MERGE_REQUEST_SOURCE_PROJECT_ID");
  job.from_fork = !source.empty() && source != Environment("CI_MERGE_REQUEST_PROJECT_ID");
  if (job.branch.empty() && Environment("CI_COMMIT_TAG").empty())
    job.branch = Environment("CI_COMMIT_REF_NAME");
  return job;
}

CiJob JenkinsJob() {
  CiJob job{.commit = Environment("GIT_COMMIT"),
            .branch = FirstVariable({"CHANGE_BRANCH", "BRANCH_NAME"}),
            .repository = Environment("GIT_URL"),
            .url = Environment("BUILD_URL"),
            .pr = Environment("CHANGE_ID"),
            .pr_target = Environment("CHANGE_TARGET"),
            .may_be_merge = true,
            .merges_into_head = true};
  if (job.branch.empty()) {
    const std::string with_remote = Environment("GIT_BRANCH");
    std::string_view branch = with_remote;
    if (!Consume(branch, "refs/heads/")) {
      Consume(branch, "refs/remotes/");
      branch.remove_prefix(branch.find('/') + 1);
    }
    job.branch = branch;
  }
  return job;
}

// Buildbot sets no variables of its own; a step passes its properties under these names.
CiJob BuildbotJob() {
  CiJob job{.commit = FirstVariable({"BUILDBOT_GOT_REVISION", "BUILDBOT_REVISION"}),
            .repository = Environment("BUILDBOT_REPOSITORY"),
            .url = Environment("BUILDBOT_BUILDURL")};
  ReadReference(Environment("BUILDBOT_BRANCH"), job);
  if (!job.pr.empty()) job.pr_target = Environment("BUILDBOT_BASENAME");
  return job;
}

}  // namespace

CiJob JobUnder(CiService service) {
  if (service == CiService::kGitHub) return GitHubJob();
  if (service == CiService::kGitLab) return GitLabJob();
  return service == CiService::kJenkins ? JenkinsJob() : BuildbotJob();
}

}  // namespace perfstream
