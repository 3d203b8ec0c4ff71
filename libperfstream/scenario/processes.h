// The processes of a running scenario, and their private directory.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "process/child.h"
#include "process/scratch.h"

namespace perfstream {

// What makes a scenario a failed test, and whose log tells more.
class ProcessFailure : public Error {
 public:
  ProcessFailure(std::string name, const std::string& what)
      : Error("{} {}", name, what), process(std::move(name)) {}
  std::string process;
};

class ScenarioProcesses {
 public:
  explicit ScenarioProcesses(double timeout);
  ScenarioProcesses(const ScenarioProcesses&) = delete;
  ScenarioProcesses& operator=(const ScenarioProcesses&) = delete;
  ~ScenarioProcesses();  // Stops the processes, last first, and removes the directory.

  const std::string& directory() const { return directory_.path(); }
  std::string sockets() const { return directory() + "/run"; }
  std::string logs() const { return directory() + "/logs"; }
  std::string LogPath(const std::string& name) const { return logs() + "/" + name + ".log"; }
  std::string OutputPath(const std::string& name) const { return logs() + "/" + name + ".out"; }
  double timeout() const { return timeout_; }

  // Output goes to the process's log unless `options` sends it elsewhere. Unless it `finishes`,
  // any end of it is a failure.
  Child& Start(const std::string& name, ChildOptions options, bool finishes = false);
  void StopAll();

  // Calls `serve` whenever the descriptor is readable during a wait, until it returns false.
  // Takes the descriptor over.
  void Listen(int descriptor, std::function<bool()> serve);

  // Every wait throws ProcessFailure as soon as a process fails, or Interrupted.
  bool WaitFor(const std::function<bool()>& condition, double seconds);
  // Fails after the timeout, with "NAME did not WHAT within...".
  void Await(const std::string& name, const std::string& what,
             const std::function<bool()>& condition);
  void AwaitText(const std::string& name, const std::string& what, std::string_view text);
  void AwaitEnd(const std::string& name, double seconds);
  // Until the processes have used next to no CPU time for a while, and none is waiting for some.
  bool WaitUntilIdle(double seconds);

  bool HasPrinted(const std::string& name, std::string_view text) const;
  // The process and the others of its group, since a wrapper may not be what is traced.
  std::vector<int64_t> Pids(const std::string& name) const;

 private:
  struct Process {
    std::string name;
    std::unique_ptr<Child> child;
    bool finishes;
  };
  struct Listener {
    int descriptor;
    std::function<bool()> serve;
  };

  const Process& Find(const std::string& name) const;
  void ThrowIfAnyFailed();
  void Pause(double seconds);

  double timeout_;
  TemporaryDirectory directory_;
  std::vector<Process> running_;
  std::vector<Listener> listeners_;
};

}  // namespace perfstream
