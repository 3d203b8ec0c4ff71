#include "cli/command.h"

#include <unistd.h>

#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <climits>
#include <cmath>
#include <csignal>
#include <set>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/recognize.h"
#include "render/table.h"

namespace perfstream {
namespace {

namespace po = boost::program_options;

// Turns whatever `body` throws into a message and a status.
int Guarded(const std::function<int()>& body) {
  // Ignored until the stack has unwound, so that children and files are cleaned up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return body();
  } catch (const ClosedPipe&) {
    std::signal(SIGPIPE, SIG_DFL);
    std::raise(SIGPIPE);
  } catch (const std::bad_alloc&) {
    Warn("out of memory");
  } catch (const std::exception& error) {
    Warn(error.what());
  }
  return kExitError;
}

// Turns whatever `body` throws into an error test, where the stream can still be written.
int WithErrorTest(ResultWriter& out, const std::function<int()>& body) {
  try {
    return body();
  } catch (const ClosedPipe&) {
    throw;
  } catch (const std::exception& error) {
    Warn(error.what());
    out.Write(ErrorTest(error.what()));
    return kExitError;
  }
}

std::string Advice(std::string_view start) {
  const std::optional<std::string> adapter = AdapterFor(start);
  return adapter ? "convert it with " + *adapter : "";
}

void RefuseTerminal(const std::vector<std::string>& files) {
  if (files.empty() && isatty(STDIN_FILENO)) {
    throw Error("no input: name a file, or pipe one in; see '{} --help'", ProgramName());
  }
}

void Convert(const std::string& file, const Adapter& adapter, ResultWriter& out) {
  Input input = Input::Open(adapter.locate ? adapter.locate(file) : file);
  ResultSink sink(input.Identity(), adapter.suite,
                  [&](const Result& result) { out.Write(result); });
  const std::string start(input.Peek(1).substr(0, 64 << 10));
  const auto hint = [&]() -> std::string {
    if (sink.count() > 0) return "";
    if (start.starts_with(subunit::kSignature)) return " (this is subunit already)";
    const std::optional<std::string> other = AdapterFor(start);
    if (!other || other->starts_with(ProgramName())) return "";
    return fmt::format(" (this looks like a file for {})", *other);
  };
  try {
    adapter.read(input, sink);
  } catch (const OutputError&) {
    throw;
  } catch (const Error& error) {
    throw Error("{}{}", error.what(), hint());
  }
  if (sink.count() > 0) return;
  throw Error("{}: {}; expected {}{}", input.name(),
              start.empty() ? "the input is empty" : "no results", adapter.expected, hint());
}

}  // namespace

Command::Command(About about, std::vector<std::string> command_line)
    : about_(std::move(about)), command_line_(std::move(command_line)) {
  SetProgramName(about_.name);
}

void Command::Flag(std::string name, bool& target, std::string help) {
  options_.push_back({std::move(name), "", std::move(help), false,
                      [&target](const std::string&) { target = true; }});
}

void Command::AddStatusOptions() {
  judges_ = true;
  Flag("exit-zero", exit_zero_, "exit with 0, not 1, when a test failed or regressed");
  options_.push_back({"warn-status", "N", "exit with N when the worst is a warning", false,
                      [this](const std::string& text) {
                        Assign("warn-status", text, warn_status_);
                        if (warn_status_ < 0 || warn_status_ > 255) {
                          throw Error("--warn-status takes a status from 0 to 255");
                        }
                      }});
}

void Command::Assign(const std::string& /*name*/, const std::string& text, std::string& target) {
  target = text;
}

void Command::Assign(const std::string& name, const std::string& text, double& target) {
  const std::optional<double> number = ParseNumber(text);
  if (!number || !std::isfinite(*number)) {
    throw Error("--{} takes a number, not {}", name, Quote(text));
  }
  target = *number;
}

void Command::Assign(const std::string& name, const std::string& text, int64_t& target) {
  const std::optional<int64_t> number = ParseInteger(text);
  if (!number) throw Error("--{} takes a whole number, not {}", name, Quote(text));
  target = *number;
}

void Command::Assign(const std::string& name, const std::string& text, int& target) {
  int64_t wide = 0;
  Assign(name, text, wide);
  if (wide < INT_MIN || wide > INT_MAX) throw Error("--{} {} is too large", name, wide);
  target = static_cast<int>(wide);
}

void Command::Assign(const std::string& /*name*/, const std::string& text, Label& target) {
  target = ParseLabel(text);
}

std::string Command::Help() const {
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

// Prints the help or the version, if one is asked for.
bool Command::AnswerQuestion() const {
  for (const std::string& word : command_line_) {
    if (word == "--") break;
    if (word != "--help" && word != "-h" && word != "--version") continue;
    StandardOutput().Write(word == "--version" ? about_.name + " " PERFSTREAM_VERSION "\n"
                                               : Help());
    StandardOutput().Flush();
    return true;
  }
  return false;
}

void Command::Parse() {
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
    parsed = po::command_line_parser(command_line_).options(description).style(style).run().options;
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
      spec.assign(value);
    }
  }
  if (about_.arguments.empty() && !arguments_.empty()) {
    throw Error("unexpected argument {}; see '{} --help'", Quote(arguments_[0]), about_.name);
  }
}

ResultReader Command::OpenInput() { return OpenStreams(arguments_); }

ResultReader OpenStreams(const std::vector<std::string>& files) {
  RefuseTerminal(files);
  ResultReader reader(files);
  reader.SetAdvisor(Advice);
  return reader;
}

int Command::StatusOf(const Outcome& outcome) const {
  if (outcome.broken) return kExitError;
  if (outcome.failed) return exit_zero_ ? kExitFine : kExitFailed;
  return outcome.warned ? warn_status_ : kExitFine;
}

int Command::Run(const std::function<int()>& body) {
  const int status = Guarded([&] {
    if (AnswerQuestion()) return kExitFine;
    Parse();
    return body();
  });
  return Guarded([&] {
    StandardOutput().Flush();
    return status;
  });
}

int Command::RunProducer(const std::function<int(ResultWriter&)>& body,
                         const std::function<std::string()>& save_on_terminal) {
  const auto produce = [&](ResultWriter& out, bool parsed) {
    const int status = WithErrorTest(out, [&] {
      if (!parsed) Parse();
      return body(out);
    });
    out.Finish();
    StandardOutput().Flush();
    return status;
  };
  return Guarded([&] {
    if (AnswerQuestion()) return kExitFine;
    if (!StandardOutput().IsTerminal()) {
      ResultWriter out(&StandardOutput());
      return produce(out, false);
    }
    Parse();
    const std::string path = save_on_terminal ? save_on_terminal() : "";
    std::optional<Output> saved;
    if (!path.empty()) saved.emplace(Output::Create(path));
    Table table({.screen = Screen::OfStandardOutput()}, StandardOutput());
    ResultWriter out(saved ? &*saved : nullptr);
    out.Watch([&](const Result& result) { table.Add(result); });
    const int status = produce(out, true);
    if (out.outcome().tests > 0) table.Finish();
    StandardOutput().Flush();
    if (saved) Warn("the stream is saved in " + path);
    return status;
  });
}

int Command::RunFilter(const std::function<void(ResultReader&, ResultWriter&)>& body) {
  return RunProducer([&](ResultWriter& out) {
    ResultReader in = OpenInput();
    body(in, out);
    if (in.troubled() || (out.outcome().broken && !in.outcome().broken)) return kExitError;
    return judges_ ? StatusOf(out.outcome()) : kExitFine;
  });
}

int Command::RunAdapter(const Adapter& adapter) {
  return RunProducer([&](ResultWriter& out) {
    RefuseTerminal(arguments_);
    if (arguments_.empty()) arguments_.emplace_back("-");
    out.SetScope({.suite = adapter.suite});
    int status = kExitFine;
    for (const std::string& file : arguments_) {
      status = std::max(status, WithErrorTest(out, [&] {
                          Convert(file, adapter, out);
                          return kExitFine;
                        }));
    }
    return status;
  });
}

}  // namespace perfstream
