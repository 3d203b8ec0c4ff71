#include "process/ci.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "json/json.h"

namespace perfstream {
namespace {

std::string FirstOf(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = Environment(name); !value.empty()) return value;
  }
  return "";
}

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
  }
  return job;
}

CiJob GitLabJob() {
  CiJob job{
      .commit = Environment("CI_COMMIT_SHA"),
      .branch = FirstOf({"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH"}),
      .repository = Environment("CI_PROJECT_URL"),
      .url = Environment("CI_JOB_URL"),
      .pr = Environment("CI_MERGE_REQUEST_IID"),
      .pr_head = Environment("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
      .pr_base = FirstOf({"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"}),
      .pr_target = Environment("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")};
  if (job.branch.empty() && Environment("CI_COMMIT_TAG").empty())
    job.branch = Environment("CI_COMMIT_REF_NAME");
  return job;
}

CiJob JenkinsJob() {
  CiJob job{.commit = Environment("GIT_COMMIT"),
            .branch = FirstOf({"CHANGE_BRANCH", "BRANCH_NAME"}),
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
  CiJob job{.commit = FirstOf({"BUILDBOT_GOT_REVISION", "BUILDBOT_REVISION"}),
            .repository = Environment("BUILDBOT_REPOSITORY"),
            .url = Environment("BUILDBOT_BUILDURL")};
  ReadReference(Environment("BUILDBOT_BRANCH"), job);
  if (!job.pr.empty()) job.pr_target = Environment("BUILDBOT_BASENAME");
  return job;
}

bool UnderGitHub() { return Environment("GITHUB_ACTIONS") == "true"; }
bool UnderGitLab() { return Environment("GITLAB_CI") == "true"; }
bool UnderJenkins() {
  return !FirstOf({"JENKINS_URL", "JENKINS_HOME", "NODE_NAME", "CHANGE_ID", "GIT_COMMIT"}).empty();
}

}  // namespace

CiJob CurrentCiJob() {
  if (UnderGitHub()) return GitHubJob();
  if (UnderGitLab()) return GitLabJob();
  return UnderJenkins() ? JenkinsJob() : BuildbotJob();
}

CiMachine CurrentCiMachine() {
  const bool pod = !Environment("KUBERNETES_SERVICE_HOST").empty();
  if (UnderGitHub()) {
    const bool own = Environment("RUNNER_ENVIRONMENT") == "self-hosted" && !pod;
    return {Environment("RUNNER_NAME"), own ? "" : "github"};
  }
  if (UnderGitLab()) {
    const bool kept = Environment("CI_SHARED_ENVIRONMENT") == "true" && !pod;
    return {"", kept ? "" : "gitlab"};
  }
  if (UnderJenkins()) {
    const std::string node = Environment("NODE_NAME");
    return {node == "built-in" || node == "master" ? "" : node, pod ? "jenkins" : ""};
  }
  return {Environment("BUILDBOT_WORKERNAME"), pod ? "kubernetes" : ""};
}

}  // namespace perfstream
