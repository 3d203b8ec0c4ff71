// What a CI service says of the job that it runs: Jenkins, GitHub Actions, GitLab or Buildbot.
#pragma once

#include <string>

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
  bool may_be_merge = false;  // the commit may be a trial merge, and not the head
  bool merges_into_head = false;
};

CiJob CurrentCiJob();

struct CiMachine {
  std::string name;     // the service's own for it, if that is the better one
  std::string service;  // set if the machine is thrown away after the job
};

CiMachine CurrentCiMachine();

}  // namespace perfstream
