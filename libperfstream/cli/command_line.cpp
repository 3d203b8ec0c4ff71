#include "cli/command_line.h"

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/io.h"
#include "base/number.h"
#include "base/text.h"
#include "policy/policy.h"

namespace perfstream {
namespace {

namespace po = boost::program_options;

// An unset shell variable must not pass for an option that was left out.
bool MayBeEmpty(std::string_view value_name) {
  return value_name != "FILE" && value_name != "DIR" && value_name != "DB";
}

}  // namespace

CommandLine::CommandLine(About about, std::vector<std::string> words)
    : about_(std::move(about)), words_(std::move(words)) {
  SetProgramName(about_.name);
}

void CommandLine::Flag(std::string name, bool& target, std::string help) {
  options_.push_back({std::move(name), "", std::move(help), false,
                      [&target](const std::string&) { target = true; }});
}

void CommandLine::Assign(const std::string& /*name*/, const std::string& text,
                         std::string& target) {
  target = text;
}

void CommandLine::Assign(const std::string& name, const std::string& text, double& target) {
  const std::optional<double> number = ParseNumber(text);
  if (!number || !std::isfinite(*number)) {
    throw Error("--{} takes a number, not {}", name, Quote(text));
  }
  target = *number;
}

void CommandLine::Assign(const std::string& name, const std::string& text, int64_t& target) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number) throw Error("--{} takes a whole number, not {}", name, Quote(text));
  target = *number;
}

void CommandLine::Assign(const std::string& name, const std::string& text, int& target) {
  int64_t wide = 0;
  Assign(name, text, wide);
  if (wide < INT_MIN || wide > INT_MAX) throw Error("--{} {} is too large", name, wide);
  target = static_cast<int>(wide);
}

void CommandLine::Assign(const std::string& /*name*/, const std::string& text, Label& target) {
  target = ParseLabel(text);
}

void CommandLine::Assign(const std::string& /*name*/, const std::string& text, Policy& target) {
  target = Policy::Load(text);
}

size_t CommandLine::Choose(const std::string& name, const std::string& words,
                           const std::string& text, std::string& target) {
  target = Lower(text);
  const std::vector<std::string_view> choices = Split(words, '|');
  const auto found = std::ranges::find(choices, target);
  if (found == choices.end()) throw Error("--{} takes {}, not {}", name, words, Quote(text));
  return found - choices.begin();
}

std::string CommandLine::Help() const {
  std::vector<std::pair<std::string, std::string>> lines;
  for (const OptionSpec& option : options_) {
    lines.emplace_back(Trim(fmt::format("--{} {}", option.name, option.value_name)),
                       option.help + (option.repeatable ? " (repeatable)" : ""));
  }
  lines.emplace_back("--help", "show this text");
  lines.emplace_back("--version", "show the version");
  size_t width = 0;
  for (const auto& line : lines) width = std::max(width, line.first.size());

  std::string help = fmt::format("Usage: {}\n{}.\n\n{}Options:\n",
                                 Trim(about_.name + " [OPTION...] " + about_.arguments),
                                 about_.summary, about_.listing ? about_.listing() : "");
  for (const auto& [option, text] : lines)
    help += fmt::format("  {:{}}  {}\n", option, width, text);
  return help + fmt::format("\nExample:\n    {}\n\nSee 'man {}' for more.\n",
                            ReplaceAll(Trim(about_.example), "\n", "\n    "), about_.name);
}

bool CommandLine::HasOption(std::string_view name) const {
  const std::string word = fmt::format("--{}", name);
  return std::any_of(words_.begin(), std::ranges::find(words_, "--"), [&](const std::string& one) {
    return one == word || one.starts_with(word + "=");
  });
}

bool CommandLine::HasWord(std::string_view word) const {
  return std::ranges::find(words_, word) < std::ranges::find(words_, "--");
}

bool CommandLine::PrintHelpOrVersion() const {
  const bool help = HasWord("--help") || HasWord("-h");
  if (!help && !HasWord("--version")) return false;
  StandardOutput().Write(help ? Help() : about_.name + " " PERFSTREAM_VERSION "\n");
  StandardOutput().Flush();
  return true;
}

void CommandLine::Parse() {
  po::options_description description;
  std::vector<std::string> names;
  for (const OptionSpec& option : options_) {
    names.push_back("--" + option.name);
    description.add_options()(option.name.c_str(),
                              new po::untyped_value(option.value_name.empty()));
  }
  std::vector<po::option> parsed;
  try {
    // An abbreviation that works today would break when an option is added.
    const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    parsed = po::command_line_parser(words_).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    const std::string name = error.get_option_name().substr(0, error.get_option_name().find('='));
    const std::string hint = Suggestion(name, names);
    throw Error("unknown option {}{}", Quote(name),
                hint.empty() ? fmt::format("; see '{} --help'", about_.name) : hint);
  } catch (const po::error& error) {
    throw Error("{}; see '{} --help'", error.what(), about_.name);
  }

  std::set<std::string> given;
  for (const po::option& option : parsed) {
    const std::string value = option.value.empty() ? "" : option.value[0];
    if (option.string_key.empty()) arguments_.push_back(value);
    for (const OptionSpec& spec : options_) {
      if (spec.name != option.string_key) continue;
      if (!given.insert(spec.name).second && !spec.repeatable && !spec.value_name.empty()) {
        throw Error("--{} is given twice", spec.name);
      }
      if (value.empty() && !MayBeEmpty(spec.value_name)) {
        throw Error("--{} takes a {}, but is empty", spec.name, spec.value_name);
      }
      spec.assign(value);
    }
  }
  if (about_.arguments.empty() && !arguments_.empty()) {
    throw Error("unexpected argument {}; see '{} --help'", Quote(arguments_[0]), about_.name);
  }
}

}  // namespace perfstream
