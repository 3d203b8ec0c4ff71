// What a CI service says of the job that it runs: Jenkins, GitHub Actions, GitLab or Buildbot.
#pragma once

#include <string>

#include "ci/service.h"

namespace perfstream {

// Whatever is unknown is empty.
struct CiJob {
  std::string commit;
  std::string branch;
  std::string repository;  // any address of it
  std::string url;

  std::string pr;
  std::string pr_head;
  std::string pr_base;
  std::string pr_target;
  std::string related_pr;  // one that the job may comment on, although it does not test it
  bool from_fork = false;
  bool may_be_merge = false;  // the commit may be a trial merge, and not the head
  bool merges_into_head = false;
};

CiJob JobUnder(CiService service);
inline CiJob CurrentCiJob() { return JobUnder(CurrentCiService()); }

}  // namespace perfstream
