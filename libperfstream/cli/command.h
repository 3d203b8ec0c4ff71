// The frame that every program shares: options, --help, --version, messages and exit status.
// Only command.cpp sees Boost.Program_options.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/sink.h"
#include "model/stream.h"

namespace perfstream {

constexpr int kExitFine = 0;
constexpr int kExitFailed = 1;
constexpr int kExitError = 2;

struct About {
  std::string name;
  std::string summary;                   // one line, without a full stop
  std::string example;                   // one or more lines of shell
  std::string arguments = "[FILE...]";   // if empty, any argument is refused
  std::function<std::string()> listing;  // more for --help, before the options
};

struct Adapter {
  std::string suite;     // such as "glmark2"; empty for the plain formats
  std::string expected;  // completes "no results; expected ..."
  FormatReader read;
  std::function<std::string(const std::string&)> locate;  // optional: the file for an argument
};

// Reads `files`, or else standard input, naming the adapter for one that is no stream.
ResultReader OpenStreams(const std::vector<std::string>& files);

class Command {
 public:
  Command(About about, std::vector<std::string> command_line);
  Command(About about, int argc, char** argv)
      : Command(std::move(about), {argv + 1, argv + argc}) {}

  // A target keeps its value unless the option is given. Only a vector may be given repeatedly.
  void Flag(std::string name, bool& target, std::string help);
  template <typename T>
  void Option(std::string name, std::string value_name, T& target, std::string help) {
    options_.push_back({name, std::move(value_name), std::move(help), IsRepeatable(target),
                        [name, &target](const std::string& text) { Assign(name, text, target); }});
  }
  // Adds --exit-zero and --warn-status, for a program that judges or ends a pipeline.
  void AddStatusOptions();

  // The rest is for the body of a Run.
  std::vector<std::string>& arguments() { return arguments_; }
  // Of the arguments. Refuses to wait for a terminal.
  ResultReader OpenInput();
  int StatusOf(const Outcome& outcome) const;

  // Each Run parses the command line, calls the body and returns the exit status. What the body
  // throws becomes a message and status 2.

  // For a program that writes text, to StandardOutput().
  int Run(const std::function<int()>& body);

  // For one that writes a stream. Any error also becomes an error test. A terminal gets the table,
  // and if `save_on_terminal` is given, the stream goes to the file that it names.
  int RunProducer(const std::function<int(ResultWriter&)>& body,
                  const std::function<std::string()>& save_on_terminal = nullptr);

  // From a stream to a stream. With status options, the status is that of what was written.
  int RunFilter(const std::function<void(ResultReader&, ResultWriter&)>& body);

  // From each file to a stream. A file without results is an error.
  int RunAdapter(const Adapter& adapter);

 private:
  struct OptionSpec {
    std::string name;
    std::string value_name;  // empty for a flag
    std::string help;
    bool repeatable;
    std::function<void(const std::string&)> assign;
  };

  static void Assign(const std::string& name, const std::string& text, std::string& target);
  static void Assign(const std::string& name, const std::string& text, double& target);
  static void Assign(const std::string& name, const std::string& text, int64_t& target);
  static void Assign(const std::string& name, const std::string& text, int& target);
  static void Assign(const std::string& name, const std::string& text, Label& target);
  template <typename T>
  static void Assign(const std::string& name, const std::string& text, std::optional<T>& target) {
    Assign(name, text, target.emplace());
  }
  template <typename T>
  static void Assign(const std::string& name, const std::string& text, std::vector<T>& target) {
    Assign(name, text, target.emplace_back());
  }
  template <typename T>
  static bool IsRepeatable(const T&) {
    return false;
  }
  template <typename T>
  static bool IsRepeatable(const std::vector<T>&) {
    return true;
  }

  bool AnswerQuestion() const;
  void Parse();
  std::string Help() const;

  About about_;
  std::vector<std::string> command_line_;
  std::vector<OptionSpec> options_;
  std::vector<std::string> arguments_;
  bool judges_ = false;
  bool exit_zero_ = false;
  int warn_status_ = kExitFine;
};

}  // namespace perfstream
