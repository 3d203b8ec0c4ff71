// Requests to the REST API of GitHub or GitLab.
#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "forge/place.h"
#include "http/client.h"

namespace perfstream {

class Api {
 public:
  Api(const Place& place, std::string token);

  // Waits out rate limits, and a server's passing trouble unless `method` is POST, which may have
  // taken effect. Throws if a rate limit lasts too long.
  http::Response Call(const std::string& method, const std::string& url,
                      const std::string& json = "");

  // The URL of a list's next page. Throws if that is on another site.
  static std::optional<std::string> NextPage(const http::Response& response);

  // What went wrong, and what to do about it.
  Error Refusal(const http::Response& response) const;

 private:
  http::Response Send(const std::string& method, const std::string& url, const std::string& json);

  Forge forge_;
  std::string token_;
  bool pin_version_ = true;
  double waited_ = 0;
};

}  // namespace perfstream
