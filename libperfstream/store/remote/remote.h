// A store behind perfstream-serve.
#pragma once

#include <memory>
#include <string>

#include "store/common/store.h"

namespace perfstream {

// Holds the token where a proxy needs Authorization for itself.
constexpr const char* kTokenHeader = "Perfstream-Token";

// The largest stream that a server takes in one request.
constexpr size_t kMaxUploadBytes = size_t{256} << 20;

// Sends $PERFSTREAM_TOKEN if it is set. The server's own limits apply to SQL.
std::unique_ptr<Store> OpenRemoteStore(const std::string& url);

}  // namespace perfstream
