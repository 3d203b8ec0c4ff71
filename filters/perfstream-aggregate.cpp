#include "base/text.h"
#include "cli/command.h"
#include "model/merge.h"

using namespace perfstream;

int main(int argc, char** argv) {
  Command command({.name = "perfstream-aggregate",
                   .summary = "Merge runs, and summarise groups of results",
                   .example = "perfstream-aggregate --by device runs/*.subunit | perfstream-table"},
                  argc, argv);
  std::optional<std::string> by;
  command.Option("by", "KEY,...", by, "group by these labels alone, and pool the others");

  return command.RunFilter([&](ResultReader& in, ResultWriter& out) {
    std::optional<std::vector<std::string>> keys;
    if (by) {
      keys.emplace();
      for (const std::string_view key : Split(*by, ',')) keys->emplace_back(Trim(key));
    }
    Merger merger(keys);
    for (Result result; in.Next(result);) merger.Add(result);
    merger.Finish([&](const Result& merged) { out.Write(merged); });
  });
}
