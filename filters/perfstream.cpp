
#include <map>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"
#include "process/program.h"

using namespace perfstream;

namespace {

constexpr std::string_view kAdapterEnding = "-to-subunit";

// By the name that follows "perfstream".
std::map<std::string, std::string> InstalledPrograms() {
  std::map<std::string, std::string> programs;
  const std::string directory = ProgramDirectory();
  for (const std::string& file : ListDirectory(directory)) {
    std::string_view name = file;
    if (Consume(name, "perfstream-") || name.ends_with(kAdapterEnding)) {
      programs.emplace(name, directory + "/" + file);
    }
  }
  return programs;
}

std::string Listing() {
  std::string commands = "Commands:\n";
  std::string adapters = "Adapters:\n";
  for (const auto& [name, path] : InstalledPrograms()) {
    const std::string help = Capture({path, "--help"}).output;
    const std::vector<std::string_view> lines = Split(help, '\n');
    if (lines.size() < 2 || !lines[0].starts_with("Usage: ")) continue;
    const bool adapter = name.ends_with(kAdapterEnding);
    (adapter ? adapters : commands) +=
        fmt::format("  {:{}}  {}\n", name, adapter ? 27 : 9, lines[1]);
  }
  return commands + "\n" + adapters + "\n";
}

[[noreturn]] void Dispatch(std::vector<std::string> words) {
  std::optional<std::string> path = FindProgram("perfstream-" + words[0]);
  if (!path && (words[0].ends_with(kAdapterEnding) || words[0].starts_with("perfstream-"))) {
    path = FindProgram(words[0]);
  }
  if (path) {
    words[0] = *path;
    ExecProgram(words);
  }
  for (const std::string_view known : Words(PERFSTREAM_PROGRAMS)) {
    if (known == "perfstream" || (known != words[0] && known != "perfstream-" + words[0])) continue;
    throw Error("{} is not installed; see PACKAGES in 'man perfstream'", known);
  }
  std::vector<std::string> names;
  for (const auto& [name, where] : InstalledPrograms()) names.push_back(name);
  const std::string hint = Suggestion(words[0], names);
  throw Error("no command {}{}", Quote(words[0]),
              hint.empty() ? "; see 'perfstream --help'" : hint);
}

}  // namespace

int main(int argc, char** argv) {
  About about{.name = "perfstream",
              .summary = "Keep software fast, with filters that pass benchmark results as subunit",
              .example =
                  "glmark2 | perfstream import | perfstream check --baseline main.subunit |\n  "
                  "perfstream table",
              .arguments = "COMMAND [ARGUMENT...]",
              .listing = Listing};
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.empty()) words = {"help"};
  if (words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words[0].starts_with('-')) {
    return Command(about, words).RunProducer([](ResultWriter&) -> int {
      throw Error("name a command; see 'perfstream --help'");
    });
  }
  try {
    Dispatch(words);
  } catch (const Error& error) {
    return Command(about, {}).RunProducer([&](ResultWriter&) -> int { throw error; });
  }
}
