#include "ci/code_labels.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/io.h"
#include "base/number.h"
#include "base/text.h"
#include "ci/job.h"
#include "process/program.h"

namespace perfstream {
namespace {

void Set(std::vector<Label>& labels, std::string_view key, std::string value) {
  labels.push_back({std::string(key), std::move(value)});
}

// "https://host/owner/name", without any password.
std::string WebAddress(std::string_view remote) {
  const bool web = remote.starts_with("http://") || remote.starts_with("https://");
  const std::string scheme = remote.starts_with("http://") ? "http://" : "https://";
  const size_t start = remote.find("://");
  const bool scp = start == remote.npos;
  if (remote.starts_with("file:") || (scp && remote.find(':') >= remote.find('/'))) return "";
  if (!scp) remote.remove_prefix(start + 3);
  remote = remote.substr(remote.rfind('@') + 1);
  remote = remote.substr(0, remote.find('?'));
  if (remote.ends_with(".git")) remote.remove_suffix(4);
  if (web) return scheme + std::string(remote);
  const size_t path = remote.find(scp ? ':' : '/');
  if (path == remote.npos) return "";
  return fmt::format("{}{}/{}", scheme, remote.substr(0, remote.find_first_of(":/")),
                     remote.substr(path + 1));
}

// Tells the tested commit, the head and the base apart.
void CompletePullRequest(const Repository& git, const std::string& tested, CiJob& job) {
  const std::vector<std::string> parents = git.ParentsOf(tested);
  const std::string target = job.pr_target.empty() ? "" : git.Find("origin/" + job.pr_target);
  if (parents.size() == 2 && tested != job.pr_head && (job.may_be_merge || !job.pr_head.empty())) {
    // Forges merge the head into the target, and Jenkins the target into the head.
    const bool first_on_target =
        !target.empty() && git.Ask({"merge-base", parents[0], target}) == parents[0];
    const bool head_first =
        job.pr_head.empty() ? job.merges_into_head && !first_on_target : parents[0] == job.pr_head;
    job.pr_head = parents[head_first ? 0 : 1];
    job.pr_base = parents[head_first ? 1 : 0];
    return;
  }
  if (job.pr_head.empty() && (!job.may_be_merge || parents.size() == 1)) job.pr_head = tested;
  const std::string base = target.empty() ? "" : git.Ask({"merge-base", tested, target});
  if (!base.empty() && !git.IsShallow()) job.pr_base = base;
}

}  // namespace

std::vector<Label> CommitLabels(const Repository& git, const std::string& revision) {
  const std::string commit = git.Require(revision);
  std::vector<Label> labels;
  Set(labels, label::kCommit, commit);
  const std::optional<double> time =
      ParseNumber(git.Ask({"show", "--no-patch", "--no-show-signature", "--format=%ct", commit}));
  Set(labels, label::kCommitTime, time ? FormatTime(*time) : "");
  Set(labels, label::kCommitDepth,
      git.IsShallow() ? "" : git.Ask({"rev-list", "--count", "--first-parent", commit}));
  return labels;
}

std::vector<Label> GitLabels() {
  const Repository git;
  CiJob job = CurrentCiJob();
  std::vector<Label> labels;
  // The checkout knows best what was built: a job may have checked out something else.
  const std::string head = git.Find("HEAD");
  if (head.empty() && job.commit.empty()) {
    const std::string errors = Capture({"git", "rev-parse", "HEAD"}).errors;
    throw Error("--git finds no commit, in a checkout or a CI job's variables: {}",
                Trim(errors.substr(0, errors.find('\n'))));
  }
  if (head.empty()) {
    Set(labels, label::kCommit, job.commit);
  } else {
    labels = CommitLabels(git, head);
    Set(labels, label::kDirty, git.HasChanges() ? "true" : "");
  }
  if (job.branch.empty()) job.branch = git.Ask({"symbolic-ref", "--quiet", "--short", "HEAD"});
  if (!job.pr.empty()) CompletePullRequest(git, head.empty() ? job.commit : head, job);
  if (job.repository.empty()) job.repository = git.Ask({"remote", "get-url", "origin"});

  Set(labels, label::kBranch, job.branch);
  Set(labels, label::kPr, job.pr);
  Set(labels, label::kPrHead, job.pr_head);
  Set(labels, label::kPrBase, job.pr_base);
  Set(labels, label::kPrTarget, job.pr_target);
  Set(labels, label::kBuildUrl, job.url);
  Set(labels, label::kRepository, WebAddress(job.repository));
  return labels;
}

}  // namespace perfstream
