#include "web/access.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace perfstream::web {
namespace {

// "Perf.example.org:8080" gives "perf.example.org", and "[::1]:80" gives "::1".
std::string NameIn(std::string_view host) {
  const size_t end = Consume(host, "[") ? host.find(']') : host.find(':');
  return Lower(host.substr(0, end));
}

bool IsAddress(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

// It takes the same time wherever they differ, so that timing does not give the secret away.
bool SameSecret(std::string_view given, std::string_view secret) {
  size_t difference = given.size() ^ secret.size();
  for (size_t i = 0; i < given.size(); ++i) {
    difference |= static_cast<unsigned char>(given[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

}  // namespace

bool IsLoopback(const std::string& address) {
  return address == "localhost" || address == "::1" ||
         (address.starts_with("127.") && IsAddress(address));
}

Access::Access(std::string token, const std::vector<std::string>& names)
    : token_(std::move(token)), names_{"localhost"} {
  // The HTTP library percent-decodes headers, so such a token could never match.
  if (std::ranges::any_of(token_, [](char c) { return c == '%' || c < ' ' || c > '~'; })) {
    throw Error("PERFSTREAM_TOKEN may hold only printable ASCII, and no '%'");
  }
  for (const std::string& name : names) names_.push_back(NameIn(name));
  std::array<char, 256> own{};
  if (gethostname(own.data(), own.size() - 1) == 0) names_.push_back(Lower(own.data()));
}

void Access::CheckHost(const Request& request) const {
  const std::string name = NameIn(request.Header("host"));
  // This stops DNS rebinding. A browser always sends the name, and a foreign page has no token.
  if (name.empty() || IsAddress(name) || HasToken(request)) return;
  if (std::ranges::find(names_, name) != names_.end()) return;
  throw Refusal(403, fmt::format("this server does not answer to the name {}; if the name is its "
                                 "own, give it to perfstream-serve --allow-host",
                                 Quote(name)));
}

void Access::CheckSite(const Request& request) {
  const std::string site = request.Header("sec-fetch-site");
  const std::string origin = request.Header("origin");
  const std::string host = request.Header("host");
  const bool followed_link =
      request.method == "GET" && request.Header("sec-fetch-dest") == "document";
  // Browsers name the site only to HTTPS and loopback addresses; elsewhere the origin must do.
  const bool ours =
      site.empty() ? origin.empty() || origin == "http://" + host || origin == "https://" + host
                   : site == "same-origin" || site == "none";
  if (!ours && !followed_link) throw Refusal(403, "requests from other sites are refused");
}

void Access::CheckWriter(const Request& request) const {
  if (token_.empty()) {
    throw Refusal(403, "this server is read-only: start it with PERFSTREAM_TOKEN set");
  }
  if (HasToken(request)) return;
  throw Refusal(401, request.Header("authorization").empty()
                         ? "writing needs the server's token: set PERFSTREAM_TOKEN, or send "
                           "'Authorization: Bearer TOKEN'"
                         : "the token is not this server's PERFSTREAM_TOKEN");
}

bool Access::HasToken(const Request& request) const {
  constexpr std::string_view kScheme = "bearer ";
  const std::string given = request.Header("authorization");
  return !token_.empty() && Lower(given).starts_with(kScheme) &&
         SameSecret(Trim(std::string_view(given).substr(kScheme.size())), token_);
}

}  // namespace perfstream::web
