#include "model/repository.h"

#include <algorithm>

#include "base/text.h"

namespace perfstream {

std::string RepositoryKey(std::string_view address) {
  const std::string lower = Lower(Trim(address));
  std::string_view rest = lower;
  const size_t scheme = rest.find("://");
  if (scheme != rest.npos) rest.remove_prefix(scheme + 3);
  const size_t user = rest.substr(0, rest.find('/')).rfind('@');
  if (user != rest.npos) rest.remove_prefix(user + 1);
  while (rest.ends_with('/')) rest.remove_suffix(1);
  if (rest.ends_with(".git")) rest.remove_suffix(4);

  const size_t colon = rest.find(':');
  const size_t slash = std::min(rest.find('/'), rest.size());
  if (colon > slash) return std::string(rest);
  // After a scheme the colon begins a port, which differs between ssh and https. Without one it
  // begins the path.
  std::string_view path = rest.substr(scheme == rest.npos ? colon + 1 : slash);
  Consume(path, "/");
  return std::string(rest.substr(0, colon)).append("/").append(path);
}

std::string RepositoryRule::Of(const Labels& labels) const {
  const std::string key = RepositoryKey(labels.Get(label::kRepository));
  const bool aliased = std::ranges::count(aliases, key, RepositoryKey) > 0;
  return aliased && !key.empty() ? RepositoryKey(aliases.front()) : key;
}

bool RepositoryRule::MayBeOneProject(const Labels& first, const Labels& second) const {
  const std::string one = Of(first);
  const std::string other = Of(second);
  return one.empty() || other.empty() || one == other;
}

}  // namespace perfstream
