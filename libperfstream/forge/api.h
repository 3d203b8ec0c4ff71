// Requests to the REST API of GitHub or GitLab.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "forge/address.h"
#include "http/client.h"

namespace perfstream {

// Tells the user what is happening, such as a wait or where the comment went.
using ProgressLog = std::function<void(const std::string&)>;

class ForgeApi {
 public:
  ForgeApi(Forge forge, std::string token, ProgressLog log)
      : forge_(forge), token_(std::move(token)), log_(std::move(log)) {}

  // Waits out rate limits, and throws if one lasts too long. After a server error it tries again,
  // unless `method` is POST, which may have taken effect.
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
  ProgressLog log_;
  bool pin_version_ = true;
  double waited_ = 0;
};

}  // namespace perfstream
