#include "baseline/stream/policy_history.h"

#include <map>

#include "base/error.h"
#include "base/files.h"
#include "config/toml.h"
#include "process/git.h"

namespace perfstream {

std::function<const Policy*(std::string_view)> PolicyHistory(const std::string& policy_file) {
  return [git = Repository(DirectoryOf(policy_file)),
          file = policy_file.substr(policy_file.rfind('/') + 1),
          known = std::map<std::string, std::optional<Policy>>()](std::string_view commit) mutable {
    const auto [entry, added] = known.try_emplace(std::string(commit));
    const std::optional<std::string> text =
        added ? git.Try({"show", "--end-of-options", entry->first + ":./" + file}) : std::nullopt;
    try {
      if (text) entry->second = Policy::From(TomlTable::Parse(*text, file));
    } catch (const Error&) {
      // A policy that was broken then accepted nothing.
    }
    return entry->second ? &*entry->second : nullptr;
  };
}

}  // namespace perfstream
