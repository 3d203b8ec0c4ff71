// Which project a result belongs to. Two projects never share a series, even on one machine.
//
// The `repository` label is stored as it was given, and its spellings are reconciled when results
// are compared. Rewriting the label instead would have cut existing stores off from new runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"

namespace perfstream {

// "github.com/acme/blur", from any of the https, ssh and scp-like spellings of that address.
std::string RepositoryKey(std::string_view address);

struct RepositoryRule {
  // The policy's `repositories`: addresses that are all one project, such as a former name.
  std::vector<std::string> aliases;

  // Equal for the results of one project. Empty for a result without the label.
  std::string Of(const Labels& labels) const;
  // A result without the label goes with any project, so that history from before the label was
  // given still serves.
  bool MayBeOneProject(const Labels& first, const Labels& second) const;
};

}  // namespace perfstream
