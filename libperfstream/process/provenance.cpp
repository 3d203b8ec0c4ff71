#include "process/provenance.h"

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/io.h"
#include "base/number.h"
#include "base/text.h"
#include "process/ci.h"
#include "process/program.h"

namespace perfstream {
namespace {

void Set(std::vector<Label>& labels, std::string_view key, std::string value) {
  labels.push_back({std::string(key), std::move(value)});
}

std::string Ask(const std::string& directory, std::vector<std::string> arguments) {
  return Git(directory, std::move(arguments)).value_or("");
}

std::string Resolve(const std::string& directory, const std::string& revision) {
  return Ask(directory,
             {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

// From the commit itself, which names them even where a shallow clone lacks them.
std::vector<std::string> ParentsOf(const std::string& directory, const std::string& commit) {
  std::vector<std::string> parents;
  const std::string object = Ask(directory, {"cat-file", "commit", commit});
  for (std::string_view line : Split(object, '\n')) {
    if (line.empty()) break;
    if (Consume(line, "parent ")) parents.emplace_back(line);
  }
  return parents;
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
void CompletePullRequest(const std::string& directory, const std::string& tested, CiJob& job) {
  const std::vector<std::string> parents = ParentsOf(directory, tested);
  const std::string target =
      job.pr_target.empty() ? "" : Resolve(directory, "origin/" + job.pr_target);
  if (parents.size() == 2 && tested != job.pr_head && (job.may_be_merge || !job.pr_head.empty())) {
    // Forges merge the head into the target, and Jenkins the target into the head.
    const bool first_on_target =
        !target.empty() && Ask(directory, {"merge-base", parents[0], target}) == parents[0];
    const bool head_first =
        job.pr_head.empty() ? job.merges_into_head && !first_on_target : parents[0] == job.pr_head;
    job.pr_head = parents[head_first ? 0 : 1];
    job.pr_base = parents[head_first ? 1 : 0];
    return;
  }
  if (job.pr_head.empty() && (!job.may_be_merge || parents.size() == 1)) job.pr_head = tested;
  const std::string base = target.empty() ? "" : Ask(directory, {"merge-base", tested, target});
  const bool shallow = Ask(directory, {"rev-parse", "--is-shallow-repository"}) != "false";
  if (!base.empty() && !shallow) job.pr_base = base;
}

}  // namespace

std::vector<Label> CommitLabels(const std::string& directory, const std::string& revision) {
  const std::string commit = Resolve(directory, revision);
  if (commit.empty()) throw Error("git knows no revision {} in {}", Quote(revision), directory);
  std::vector<Label> labels;
  Set(labels, label::kCommit, commit);
  const std::optional<double> time = ParseNumber(
      Ask(directory, {"show", "--no-patch", "--no-show-signature", "--format=%ct", commit}));
  Set(labels, label::kCommitTime, time ? FormatTime(*time) : "");
  const bool whole = Ask(directory, {"rev-parse", "--is-shallow-repository"}) == "false";
  Set(labels, label::kCommitDepth,
      whole ? Ask(directory, {"rev-list", "--count", "--first-parent", commit}) : "");
  return labels;
}

std::vector<Label> GitLabels(const std::string& directory) {
  CiJob job = CurrentCiJob();
  std::vector<Label> labels;
  // The checkout knows best what was built: a job may have checked out something else.
  const std::string head = Resolve(directory, "HEAD");
  if (head.empty() && job.commit.empty()) {
    const Captured git = Capture({"git", "-C", directory, "rev-parse", "HEAD"});
    throw Error("--git finds no commit, in a checkout or a CI job's variables: {}",
                Trim(git.errors.substr(0, git.errors.find('\n'))));
  }
  if (head.empty()) {
    Set(labels, label::kCommit, job.commit);
  } else {
    labels = CommitLabels(directory, head);
    const bool dirty =
        !Ask(directory, {"--no-optional-locks", "status", "--porcelain", "--untracked-files=no"})
             .empty();
    Set(labels, label::kDirty, dirty ? "true" : "");
  }
  if (job.branch.empty())
    job.branch = Ask(directory, {"symbolic-ref", "--quiet", "--short", "HEAD"});
  if (!job.pr.empty()) CompletePullRequest(directory, head.empty() ? job.commit : head, job);
  if (job.repository.empty()) job.repository = Ask(directory, {"remote", "get-url", "origin"});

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
