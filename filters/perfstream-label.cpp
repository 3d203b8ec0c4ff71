#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "ci/code_labels.h"
#include "ci/host_labels.h"
#include "cli/command.h"
#include "model/parts.h"

using namespace perfstream;

namespace {

// Takes the KEY=VALUE arguments, and leaves the files.
std::vector<Label> TakeLabels(std::vector<std::string>& arguments) {
  std::vector<Label> labels;
  std::erase_if(arguments, [&](const std::string& argument) {
    if (argument.find('=') == argument.npos || argument.find('/') < argument.find('='))
      return false;
    Label& label = labels.emplace_back(ParseLabel(argument));
    if ((label.key == label::kTime || label.key == label::kCommitTime) && !label.value.empty()) {
      const std::optional<double> time = ParseTime(label.value);
      if (!time) throw Error("{} is no time; write it as 2026-05-10T08:30:00Z", Quote(label.value));
      label.value = FormatTime(*time);
    }
    return true;
  });
  return labels;
}

}  // namespace

int main(int argc, char** argv) {
  Command command({.name = "perfstream-label",
                   .summary = "Add labels to a stream's results",
                   .example = "glmark2 | glmark2-to-subunit | perfstream-label --git device=n4",
                   .arguments = "[KEY=VALUE...] [FILE...]"},
                  argc, argv);
  bool git = false;
  bool host = false;
  command.Flag("git", git, "add the commit, branch, pull request and time");
  command.Flag("host", host, "add the machine's name and hardware, and the time");

  return command.RunProducer([&](ResultWriter& out) {
    std::vector<Label> changes;
    for (const auto& more : {git ? GitLabels() : changes, host ? HostLabels() : changes,
                             TakeLabels(command.arguments())}) {
      changes.insert(changes.end(), more.begin(), more.end());
    }
    if (changes.empty()) throw Error("nothing to add: give KEY=VALUE, --git or --host");
    if (git || host)
      changes.insert(changes.begin(), {std::string(label::kTime), FormatTime(Now())});

    // A run's results share their labels, so the work is done once for all of them.
    std::optional<Labels> before;
    Labels after;
    const auto relabel = [&](Result& result) {
      if (result.labels != before) {
        before = result.labels;
        const bool keep_time = (git || host) && !before->Get(label::kTime).empty();
        after = before->With({changes.begin() + (keep_time ? 1 : 0), changes.end()});
      }
      result.labels = after;
      return true;
    };
    ResultReader in = command.OpenInput();
    for (Result result; in.Next(result); out.Write(result)) {
      if (!result.IsForeign()) EditParts(result, relabel);
    }
    return in.troubled() ? kExitError : kExitFine;
  });
}
