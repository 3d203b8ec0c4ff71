// How long work tells its program what it is doing. Nothing that is said here bears on a result;
// what does is a doubt.
#pragma once

#include <optional>
#include <string>

namespace perfstream {

class Progress {
 public:
  virtual ~Progress() = default;

  // Whether another status is wanted yet. Composing one may be costly.
  virtual bool Due() const = 0;
  // A status, which the next replaces, and the share of the work that is done, if that is known.
  virtual void Show(const std::string& status, std::optional<double> done) = 0;
  // A message that stays, with the output of the command that it is about, if any.
  virtual void Log(const std::string& message, const std::string& output) = 0;
  // Takes the status away, before something else is printed.
  virtual void Clear() = 0;

  void Log(const std::string& message) { Log(message, ""); }
};

}  // namespace perfstream
