// A container of Podman's or Docker's. One serves all of a version's runs, so that none of them
// includes its start.
#pragma once

#include <set>
#include <string>
#include <vector>

namespace perfstream {

// The program that samples a command, outside and inside.
std::string HostRecorder();
constexpr const char* kRecorderInContainer = "/perfstream-recorder";

class Container {
 public:
  explicit Container(const std::string& engine);  // by default, whichever is installed
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container();
  const std::string& engine() const { return engine_; }
  const std::string& digest() const { return digest_; }

  bool Find(const std::string& image);

  // The command that starts the stopwatch in the image. It names the digest, since a tag may move.
  std::vector<std::string> Launcher(const std::string& scratch, const std::set<std::string>& shown,
                                    const std::vector<std::string>& options);

 private:
  std::string engine_;
  std::string digest_;
  std::string name_;
};

}  // namespace perfstream
