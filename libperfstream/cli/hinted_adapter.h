// For the adapter of a format that can leave out a figure's unit or direction.
#pragma once

#include "cli/command.h"
#include "formats/common/hints.h"

namespace perfstream {

// As Command::RunAdapter, with the options --unit and --better. `read` takes the place of the
// adapter's own.
inline int RunHintedAdapter(Command& command, Adapter adapter, const HintedReader& read) {
  std::vector<std::string> units;
  std::vector<std::string> directions;
  command.Option("unit", "[GLOB=]UNIT", units,
                 "the unit of these metrics or tests, if it is absent");
  command.Option("better", "[GLOB=]WORD", directions,
                 "their direction, if it is absent: lower, higher or neither");
  std::optional<MetricHints> hints;
  adapter.read = [&](Input& input, ResultSink& sink) {
    if (!hints) hints.emplace(units, directions);
    read(input, sink, *hints);
  };
  const int status = command.RunAdapter(adapter);
  if (hints && status == kExitFine) hints->WarnOfDoubts();
  return status;
}

}  // namespace perfstream
