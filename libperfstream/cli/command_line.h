// Options, arguments, --help and --version. Only command_line.cpp sees Boost.Program_options.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"

namespace perfstream {

struct Policy;

struct About {
  std::string name;
  std::string summary;                   // one line, without a full stop
  std::string example;                   // one or more lines of shell
  std::string arguments = "[FILE...]";   // if empty, any argument is refused
  std::function<std::string()> listing;  // more for --help, before the options
};

class CommandLine {
 public:
  CommandLine(About about, std::vector<std::string> words);
  CommandLine(About about, int argc, char** argv)
      : CommandLine(std::move(about), {argv + 1, argv + argc}) {}

  // A target keeps its value unless the option is given. Only a vector may be given repeatedly.
  void Flag(std::string name, bool& target, std::string help);
  template <typename T>
  void Option(std::string name, std::string value_name, T& target, std::string help) {
    options_.push_back({name, std::move(value_name), std::move(help), IsRepeatable(target),
                        [name, &target](const std::string& text) { Assign(name, text, target); }});
  }
  // One of `words`, such as "pass|warn|fail". An enumeration's values are in their order.
  template <typename T>
  void Choice(std::string name, std::string words, T& target, std::string help) {
    options_.push_back(
        {name, words, std::move(help), false,
         [name, words, &target](const std::string& text) { Choose(name, words, text, target); }});
  }

  std::vector<std::string>& arguments() { return arguments_; }  // once they are parsed
  // Whether it is given. It needs no parsing, so it can be asked before a stream is begun.
  bool HasOption(std::string_view name) const;

 protected:
  bool HasWord(std::string_view word) const;  // among the options
  // False if neither is asked for.
  bool PrintHelpOrVersion() const;
  void Parse();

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
  static void Assign(const std::string& name, const std::string& text, Policy& target);
  template <typename T>
  static void Assign(const std::string& name, const std::string& text, std::optional<T>& target) {
    Assign(name, text, target.emplace());
  }
  template <typename T>
  static void Assign(const std::string& name, const std::string& text, std::vector<T>& target) {
    Assign(name, text, target.emplace_back());
  }

  // Returns the word's place among them.
  static size_t Choose(const std::string& name, const std::string& words, const std::string& text,
                       std::string& target);
  template <typename Enum>
  static void Choose(const std::string& name, const std::string& words, const std::string& text,
                     Enum& target) {
    std::string word;
    target = static_cast<Enum>(Choose(name, words, text, word));
  }
  template <typename T>
  static void Choose(const std::string& name, const std::string& words, const std::string& text,
                     std::optional<T>& target) {
    Choose(name, words, text, target.emplace());
  }

  template <typename T>
  static bool IsRepeatable(const T&) {
    return false;
  }
  template <typename T>
  static bool IsRepeatable(const std::vector<T>&) {
    return true;
  }

  std::string Help() const;

  About about_;
  std::vector<std::string> words_;
  std::vector<OptionSpec> options_;
  std::vector<std::string> arguments_;
};

}  // namespace perfstream
