#include "ci/job.h"

#include <optional>
#include <utility>

#include "base/files.h"
#include "base/io.h"
#include "base/text.h"
#include "json/json.h"

namespace perfstream {
namespace {

// Takes a branch, or the number out of "refs/pull/7/merge" or "refs/merge-requests/7/head".
void ReadReference(std::string_view reference, CiJob& job) {
  if (Consume(reference, "refs/pull/") || Consume(reference, "refs/merge-requests/")) {
    job.pr = reference.substr(0, reference.find('/'));
    job.may_be_merge = !reference.ends_with("/head");
    if (!job.may_be_merge) job.pr_head = job.commit;
  } else if (Consume(reference, "refs/heads/") || !reference.starts_with("refs/")) {
    job.branch = reference;
  }
}

// The text at a path such as "head/sha", or nothing.
std::string TextAt(const Json& object, std::string_view path) {
  const Json* at = &object;
  for (const std::string_view key : Split(path, '/')) {
    if (!at->Has(key)) return "";
    at = &at->At(key);
  }
  return at->Text();
}

void ReadRequest(const Json& request, CiJob& job) {
  if (request.Has("number")) job.pr = request.Text("number");
  if (request.Has("head")) job.pr_head = TextAt(request, "head/sha");
  // It may be stale, so the trial merge's own parent is preferred.
  job.pr_base = TextAt(request, "base/sha");
  if (job.pr_target.empty()) job.pr_target = TextAt(request, "base/ref");
  if (job.branch.empty()) job.branch = TextAt(request, "head/ref");
}

void ReadWorkflowRun(const Json& run, CiJob& job) {
  job.commit = run.Text("head_sha");
  job.branch = run.Text("head_branch");
  const std::string source = TextAt(run, "head_repository/full_name");
  job.from_fork = !source.empty() && source != Environment("GITHUB_REPOSITORY");
  // The list also names the open requests of a branch that was merely pushed to.
  if (const auto& requests = run.Items("pull_requests"); requests.size() == 1) {
    job.related_pr = requests[0].Text("number");
    const std::string event = run.Text("event");
    if (event.empty() || event.starts_with("pull_request")) ReadRequest(requests[0], job);
  }
  // The list gives the request's latest head, which may be newer than this run's.
  if (!job.pr.empty() && !job.commit.empty()) job.pr_head = job.commit;
  // A fork's request is not listed at all, and its branch may well be called main.
  if (job.pr.empty() && job.from_fork)
    job.branch = source.substr(0, source.find('/')) + ":" + job.branch;
}

// GITHUB_SHA and GITHUB_REF are those of the workflow's file, and say nothing of what it tests.
void SetWorkflowAside(CiJob& job) {
  job.workflow_commit = std::exchange(job.commit, "");
  job.workflow_branch = std::exchange(job.branch, "");
}

void ReadEvent(const Json& event, CiJob& job) {
  if (const Json* request = event.Find("pull_request")) {
    const std::string source = TextAt(*request, "head/repo/full_name");
    job.from_fork = !source.empty() && source != Environment("GITHUB_REPOSITORY");
    const bool on_branch = !job.branch.empty();
    if (on_branch && TextAt(*request, "merged") == "true") {
      job.related_pr = request->Text("number");
      return;
    }
    if (on_branch) SetWorkflowAside(job);
    ReadRequest(*request, job);
    if (on_branch) job.commit = job.pr_head;
  } else if (const Json* issue = event.Find("issue"); issue && issue->Has("pull_request")) {
    SetWorkflowAside(job);
    job.pr = issue->Text("number");
  } else if (const Json* run = event.Find("workflow_run")) {
    SetWorkflowAside(job);
    ReadWorkflowRun(*run, job);
  }
}

CiJob GitHubJob() {
  CiJob job{.commit = Environment("GITHUB_SHA"), .pr_target = Environment("GITHUB_BASE_REF")};
  ReadReference(Environment("GITHUB_REF"), job);
  if (!Environment("GITHUB_REPOSITORY").empty()) {
    const std::string server = Environment("GITHUB_SERVER_URL");
    job.repository =
        (server.empty() ? "https://github.com" : server) + "/" + Environment("GITHUB_REPOSITORY");
    const std::string run = Environment("GITHUB_RUN_ID");
    if (!run.empty()) job.url = job.repository + "/actions/runs/" + run;
  }
  const std::string path = Environment("GITHUB_EVENT_PATH");
  const std::optional<std::string> text = path.empty() ? std::nullopt : ReadFileIfAny(path);
  const std::string name = Environment("GITHUB_EVENT_NAME");
  if (text) {
    ReadEvent(Json::Parse(*text, path), job);
  } else if (name == "issue_comment" || name == "workflow_run" || name == "pull_request_target") {
    SetWorkflowAside(job);  // A container is often handed the variables but not the file.
  }
  const std::string source_branch = Environment("GITHUB_HEAD_REF");
  if (!source_branch.empty() && job.related_pr.empty()) job.branch = source_branch;
  if (job.pr.empty()) job.pr_target.clear();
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
  // Only a pipeline that tests a merge names the head apart.
  job.may_be_merge = !job.pr_head.empty();
  if (!job.pr.empty() && job.pr_head.empty()) job.pr_head = job.commit;
  const std::string source = Environment("CI_MERGE_REQUEST_SOURCE_PROJECT_ID");
  job.from_fork = !source.empty() && source != Environment("CI_MERGE_REQUEST_PROJECT_ID");
  // A branch's pipeline lists the branch's open requests, as in "group/app!7,group/app!9".
  if (const std::string open = Environment("CI_OPEN_MERGE_REQUESTS");
      job.pr.empty() && open.find(',') == open.npos &&
      open.starts_with(Environment("CI_PROJECT_PATH") + "!")) {
    job.related_pr = open.substr(open.find('!') + 1);
  }
  if (job.branch.empty() && Environment("CI_COMMIT_TAG").empty()) {
    ReadReference(Environment("CI_COMMIT_REF_NAME"), job);
  }
  return job;
}

// A multibranch job sets CHANGE_*. The plugins for GitHub (ghprb), GitLab and Gerrit have variables
// of their own, and under them GIT_BRANCH may name the target.
CiJob JenkinsJob() {
  CiJob job{.commit = Environment("GIT_COMMIT"),
            .branch = FirstVariable({"CHANGE_BRANCH", "BRANCH_NAME"}),
            .repository = Environment("GIT_URL"),
            .url = Environment("BUILD_URL"),
            .pr = Environment("CHANGE_ID"),
            .pr_target = Environment("CHANGE_TARGET"),
            .from_fork = !Environment("CHANGE_FORK").empty(),
            .may_be_merge = true,
            .merges_into_head = true};
  const std::string other =
      FirstVariable({"ghprbPullId", "gitlabMergeRequestIid", "GERRIT_CHANGE_NUMBER"});
  const bool merged = Environment("gitlabMergeRequestState") == "merged" ||
                      Environment("GERRIT_EVENT_TYPE") == "change-merged";
  if (job.pr.empty() && !other.empty() && !merged) {
    job.pr = other;
    job.pr_head = FirstVariable(
        {"ghprbActualCommit", "gitlabMergeRequestLastCommit", "GERRIT_PATCHSET_REVISION"});
    job.pr_target = FirstVariable({"ghprbTargetBranch", "gitlabTargetBranch", "GERRIT_BRANCH"});
    job.branch = FirstVariable({"ghprbSourceBranch", "gitlabSourceBranch"});
  } else if (job.branch.empty()) {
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
