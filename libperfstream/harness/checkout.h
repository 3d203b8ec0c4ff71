// Git revisions, each built once in a checkout of its own under the user's cache.
#pragma once

#include <functional>
#include <string>

#include "harness/invocation.h"

namespace perfstream {

// A script that checks out $COMMIT of the repository $SOURCE, which it only reads, at $TOP.
// With $CHANGES set, it goes on to copy what is not committed, new files included.
Invocation CheckoutScript();

std::string CheckoutCache();

// Returns the directory that `build` has filled, now or earlier with the same `inputs`. A build
// from before the time `stale_before` is done again. If `build` throws, the directory is removed.
std::string CachedCheckout(const std::string& commit, const std::string& inputs,
                           double stale_before,
                           const std::function<void(const std::string& top)>& build);

}  // namespace perfstream
