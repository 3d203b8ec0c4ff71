#include "trace/notes.h"

#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include "config/toml.h"

namespace perfstream {
namespace {

constexpr const char* kFile = "/perfstream.toml";

}  // namespace

TraceNotes TraceNotes::Load(const std::string& directory) {
  if (!FileExists(directory + kFile)) return {};
  const TomlTable file = TomlTable::Load(directory + kFile);
  TraceNotes notes{.from = file.Integer("from"),
                   .to = file.Integer("to"),
                   .scenario = file.String("scenario").value_or("")};
  if (const auto table = file.Table("process")) {
    for (const std::string& name : table->Keys()) {
      std::vector<int64_t>& pids = notes.processes[name];
      for (const std::string& text : table->Texts(name)) {
        const auto pid = ParseInteger(text);
        if (!pid) throw table->ErrorAt(name, Quote(text) + " is not a pid");
        pids.push_back(*pid);
      }
    }
  }
  return notes;
}

void TraceNotes::Save(const std::string& directory) const {
  std::string text = fmt::format("scenario = {}\n", TomlString(scenario));
  if (from) text += fmt::format("from = {}\n", *from);
  if (to) text += fmt::format("to = {}\n", *to);
  text += "\n[process]\n";
  for (const auto& [name, pids] : processes) {
    std::vector<std::string> numbers;
    for (const int64_t pid : pids) numbers.push_back(std::to_string(pid));
    text += fmt::format("{} = [{}]\n", TomlString(name), Join(numbers, ", "));
  }
  WriteFile(directory + kFile, text);
}

}  // namespace perfstream
