// Supervising another program.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/io.h"
#include "process/interrupt.h"

namespace perfstream {

// What one of a child's standard streams is connected to.
struct Redirect {
  enum Kind { kNull, kInherit, kPipe, kFile, kDescriptor } kind = kNull;
  std::string path;
  int descriptor = -1;

  static Redirect Null() { return {kNull}; }
  static Redirect Inherit() { return {kInherit}; }
  static Redirect Pipe() { return {kPipe}; }
  // Output is appended, so both streams may name one log.
  static Redirect File(std::string path) { return {kFile, std::move(path)}; }
  static Redirect Descriptor(int descriptor) { return {kDescriptor, "", descriptor}; }  // borrowed
};

struct ChildOptions {
  // The program is found on the PATH that `environment` gives, if any, and then by FindProgram.
  std::vector<std::string> arguments;
  // Changes to our own. A variable without a value is removed.
  std::map<std::string, std::optional<std::string>> environment;
  std::string directory;
  Redirect input = Redirect::Null();  // A child cannot read the terminal.
  Redirect output = Redirect::Null();
  Redirect errors = Redirect::Inherit();
};

struct Exit {
  int status = 0;  // as a shell gives it: 128 + N after signal N
  int signal = 0;

  static Exit OfWaitStatus(int status);

  // "exited with status 3", "was killed by signal 11 (Segmentation fault)".
  std::string Describe() const;
};

// It has its own process group, and what is left of that is killed when it ends. It gets TERM if
// the thread that started it dies.
class Child {
 public:
  explicit Child(const ChildOptions& options);  // Throws if the program cannot be started.
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // Stops it.

  int pid() const { return pid_; }

  // Our end of the output's Redirect::Pipe, once.
  Input TakeOutput();
  // The same as a descriptor, for the child's stream 0, 1 or 2. The caller closes it.
  int TakePipe(int stream);

  // Nothing if it still runs after that time, which may be 0. Throws Interrupted.
  std::optional<Exit> Wait(double seconds);
  Exit Wait() { return Wait(kForever).value_or(Exit{}); }
  // Goes on waiting in spite of interrupts.
  Exit Reap();

  // TERM to the whole group, and KILL after `grace` seconds. Harmless once it has ended.
  Exit Stop(double grace = 5);
  void Signal(int signal) const;  // to the whole group

 private:
  bool HasEnded(bool block) const;
  Exit Collect();
  void CloseDescriptors();

  std::string name_;
  int pid_ = -1;
  int pid_descriptor_ = -1;
  std::vector<int> pipes_ = {-1, -1, -1};
  std::optional<Exit> exit_;
};

}  // namespace perfstream
