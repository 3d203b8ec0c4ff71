// Which CI service runs this program.
#pragma once

#include <initializer_list>
#include <string>

#include "base/io.h"

namespace perfstream {

// Buildbot sets no variables of its own, so it cannot be told from no service at all.
enum class CiService { kGitHub, kGitLab, kJenkins, kBuildbotOrNone };

// The value of the first of these environment variables that is not empty.
inline std::string FirstVariable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = Environment(name); !value.empty()) return value;
  }
  return "";
}

inline CiService CurrentCiService() {
  if (Environment("GITHUB_ACTIONS") == "true") return CiService::kGitHub;
  if (Environment("GITLAB_CI") == "true") return CiService::kGitLab;
  const std::string jenkins =
      FirstVariable({"JENKINS_URL", "JENKINS_HOME", "NODE_NAME", "CHANGE_ID", "GIT_COMMIT"});
  return jenkins.empty() ? CiService::kBuildbotOrNone : CiService::kJenkins;
}

}  // namespace perfstream
