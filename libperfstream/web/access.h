// Who may read and who may write.
#pragma once

#include <string>
#include <vector>

#include "web/listener.h"

namespace perfstream::web {

// Whether only this machine can reach a server that listens there.
bool IsLoopback(const std::string& address);

// Each check throws a Refusal.
class Access {
 public:
  // Without a token, nobody may write. `names` are those under which browsers reach the server.
  Access(std::string token, const std::vector<std::string>& names);

  // Refuses a name that is not ours, which is how a site would read us by DNS rebinding.
  void CheckHost(const Request& request) const;
  // Refuses what another site's page sends, but for a link that the user follows.
  static void CheckSite(const Request& request);
  void CheckWriter(const Request& request) const;

 private:
  bool HasToken(const Request& request) const;

  std::string token_;
  std::vector<std::string> names_;
};

}  // namespace perfstream::web
