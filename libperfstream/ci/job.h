// What a CI service says of the job that it runs: Jenkins, GitHub Actions, GitLab or Buildbot.
//
// This is what the job was started for, which is not always what it checked out; code_labels.h
// reconciles the two. <perfstream/report.h> has to stay one file without a library, so it holds a
// second reading of the same variables, and a test compares the two on a table of environments.
#pragma once

#include <string>

#include "ci/service.h"

namespace perfstream {

// Whatever is unknown is empty.
struct CiJob {
  std::string commit;
  std::string branch;      // of a request, the one that it comes from
  std::string repository;  // any address of it
  std::string url;

  std::string pr;
  std::string pr_head;
  std::string pr_base;
  std::string pr_target;
  std::string related_pr;  // one that the job may comment on, although it does not test it
  bool from_fork = false;
  bool may_be_merge = false;  // `commit` may be a trial merge, and not the head
  bool merges_into_head = false;

  // GitHub runs some workflows on the main branch, although they are about other code. These name
  // that branch and its commit, which is what such a job checks out unless it asks for another.
  std::string workflow_commit;
  std::string workflow_branch;
};

CiJob JobUnder(CiService service);
inline CiJob CurrentCiJob() { return JobUnder(CurrentCiService()); }

}  // namespace perfstream
