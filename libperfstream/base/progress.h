// How long work tells its program what it is doing. Nothing that is said here bears on a result;
// what does is a doubt.
#pragma once

#include <string>

namespace perfstream {

class Progress {
 public:
  virtual ~Progress() = default;

  // Whether another status is wanted yet. Composing one may be costly.
  virtual bool Due() const = 0;
  // A status, which the next replaces.
  virtual void Show(const std::string& status) = 0;
  // A message that stays, with the output of the command that it is about, if any.
  virtual void Log(const std::string& message, const std::string& output) = 0;
  // Takes the status away, before something else is printed.
  virtual void Clear() = 0;

  void Log(const std::string& message) { Log(message, ""); }
};

}  // namespace perfstream
