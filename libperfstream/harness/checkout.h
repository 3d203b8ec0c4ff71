// Git revisions, each built once in a checkout of its own under the user's cache.
#pragma once

#include <functional>
#include <string>

#include "harness/invocation.h"

namespace perfstream {

// A script that checks out $COMMIT of the repository $SOURCE, which it only reads, at $TOP.
Invocation CheckoutScript();

// Returns the directory that `build` has filled, now or earlier with the same `recipe`. If it
// throws, the directory is removed.
std::string CachedCheckout(const std::string& commit, const std::string& recipe,
                           const std::function<void(const std::string& top)>& build);

}  // namespace perfstream
