#include "forge/api.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/clock.h"
#include "base/number.h"
#include "base/text.h"
#include "json/json.h"
#include "process/interrupt.h"

namespace perfstream {
namespace {

constexpr int kMaxTries = 4;
constexpr double kMaxWaitSeconds = 300;

// The server's own words, if it gave any.
std::string MessageOf(const http::Response& response) {
  try {
    const Json body = Json::Parse(response.body, "the answer");
    for (const char* key : {"message", "error_description", "error"}) {
      if (body.Has(key) && body.At(key).IsScalar()) return body.Text(key).substr(0, 300);
    }
  } catch (const Error&) {
    // A proxy answers in HTML, and then the status says enough.
  }
  return "";
}

// GitHub answers 403 both to too many requests and to a token that may not write.
std::optional<double> RateLimitWait(const http::Response& response, int tries) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto seconds = ParseInteger(response.Get("retry-after"))) {
    return std::max<double>(*seconds, 0);
  }
  const bool spent = response.Get("x-ratelimit-remaining") == "0";
  if (const auto reset = ParseInteger(response.Get("x-ratelimit-reset")); reset && spent) {
    return std::max(std::ceil(*reset - Now()), 1.0);
  }
  const bool said = Lower(MessageOf(response)).find("rate limit") != std::string::npos;
  if (response.status == 429 || spent || said) return 30 * std::pow(2, tries);
  return std::nullopt;
}

bool RefusesVersion(const http::Response& response) {
  return (response.status == 400 || response.status == 410) &&
         Lower(response.body).find("version") != std::string::npos;
}

}  // namespace

http::Response ForgeApi::Send(const std::string& method, const std::string& url,
                              const std::string& json) {
  http::Request request{.method = method, .url = url, .token = token_, .body = json};
  if (!json.empty()) request.headers.push_back({"Content-Type", "application/json"});
  if (forge_ == Forge::kGitHub) {
    request.headers.push_back({"Accept", "application/vnd.github+json"});
    if (pin_version_) request.headers.push_back({"X-GitHub-Api-Version", "2022-11-28"});
  }
  return http::Send(request);
}

http::Response ForgeApi::Call(const std::string& method, const std::string& url,
                              const std::string& json) {
  for (int tries = 1;; ++tries) {
    http::Response response = Send(method, url, json);
    if (const std::optional<double> wait = RateLimitWait(response, tries)) {
      waited_ += *wait;
      if (tries >= kMaxTries || waited_ > kMaxWaitSeconds) {
        throw Error("{}: rate limited for another {:.0f} s; try again then", http::DisplayUrl(url),
                    *wait);
      }
      log_(fmt::format("rate limited; waiting {:.0f} s", *wait));
      Sleep(*wait);
    } else if (forge_ == Forge::kGitHub && pin_version_ && RefusesVersion(response)) {
      pin_version_ = false;  // GitHub has retired our version, so its default has to do.
    } else if (response.status >= 500 && method != "POST" && tries < kMaxTries) {
      Sleep(tries);
    } else {
      return response;
    }
  }
}

std::optional<std::string> ForgeApi::NextPage(const http::Response& response) {
  const std::string links = response.Get("link");
  for (const std::string_view link : Split(links, '<')) {
    const size_t end = link.find('>');
    if (end == std::string_view::npos) continue;
    if (ReplaceAll(link.substr(end), "\"", "").find("rel=next") == std::string::npos) continue;
    std::string next = http::ResolveUrl(response.url, std::string(link.substr(0, end)));
    if (http::Origin(next) == http::Origin(response.url)) return next;
    throw Error("{} puts its next page on another site, {}; if you trust it, give it as --api-url",
                http::DisplayUrl(response.url), http::Origin(next));
  }
  return std::nullopt;
}

Error ForgeApi::Refusal(const http::Response& response) const {
  const char* token = TokenVariable(forge_);
  std::string advice;
  if (response.status == 401) {
    advice =
        fmt::format("; {} is wrong or has expired{}", token,
                    forge_ == Forge::kGitLab ? ", or is CI_JOB_TOKEN, which cannot write" : "");
  } else if (response.status == 403) {
    advice = fmt::format("; {} may not write here: {}", token,
                         forge_ == Forge::kGitHub
                             ? "a fork's never may, and others need 'pull-requests: write'"
                             : "it needs the 'api' scope");
  } else if (response.status == 404) {
    advice = fmt::format("; check --api-url, --repo and --pr, and that {} can see them", token);
  }
  const std::string message = MessageOf(response);
  return Error("{}: status {}{}{}", http::DisplayUrl(response.url), response.status,
               message.empty() ? "" : " (" + message + ")", advice);
}

}  // namespace perfstream
