// Git revisions, each built once in a checkout of its own under the user's cache.
#pragma once

#include <functional>
#include <string>

namespace perfstream {

// Returns the top of a checkout on which `build` has succeeded, now or earlier with the same
// `recipe`. If it throws, the checkout is removed. The repository is only read.
std::string CachedCheckout(const std::string& repository, const std::string& commit,
                           const std::string& recipe,
                           const std::function<void(const std::string& top)>& build);

}  // namespace perfstream
