#include "store/common/store.h"

#include <algorithm>

#include "base/text.h"

namespace perfstream {

// Errs on the side of hiding too much, since a password may hold any character.
std::string StoreName(std::string address) {
  std::string name = std::move(address);
  const size_t scheme = name.find(":/");
  const size_t at = name.rfind('@');
  size_t end = Lower(name).find("password=");
  if (scheme != name.npos) end = std::min(end, name.find('?', at == name.npos ? 0 : at));
  if (end != name.npos) name.resize(end);
  const size_t colon = scheme == name.npos ? name.npos : name.find(':', scheme + 1);
  if (at != name.npos && colon < at) name.replace(colon + 1, at - colon - 1, "***");
  return name;
}

}  // namespace perfstream
