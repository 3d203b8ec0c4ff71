#include "base/number.h"
#include "base/text.h"
#include "cli/command.h"
#include "trace/measure.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "ctf-to-subunit",
                   .summary = "Compute metrics from CTF traces, such as LTTng's",
                   .example = "ctf-to-subunit --rules frames.toml --process host=4242 trace/",
                   .arguments = "TRACE..."},
                  argc, argv);
  std::optional<std::string> rules_file;
  std::vector<std::string> processes;
  command.Option("rules", "FILE", rules_file, "the metrics wanted; by default, count the events");
  command.Option("process", "NAME=PID", processes, "name a process for the rules");

  return command.RunProducer([&](ResultWriter& out) {
    if (command.arguments().empty()) throw Error("missing TRACE, the directory of a CTF trace");
    const TraceRules rules = rules_file ? TraceRules::Load(*rules_file) : TraceRules{.name = "ctf"};
    out.SetScope({.suite = rules.name});
    for (const std::string& trace : command.arguments()) {
      TraceNotes notes = TraceNotes::Load(trace);
      for (const std::string& process : processes) {
        const std::vector<std::string_view> parts = Split(process, '=');
        const auto pid = parts.size() == 2 ? ParseInteger(parts[1]) : std::nullopt;
        if (!pid) throw Error("--process {}: expected NAME=PID", Quote(process));
        notes.processes[std::string(parts[0])].push_back(*pid);
      }
      const Result result = MeasureTrace(trace, rules, notes, command.doubts()).result;
      if (result.MeasurementFailed()) PrintMessage(trace + ": " + result.reason);
      out.Write(result);
    }
    return kExitFine;
  });
}
