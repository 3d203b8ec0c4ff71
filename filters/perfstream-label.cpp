#include <algorithm>
#include <iterator>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "ci/code_labels.h"
#include "ci/host_labels.h"
#include "cli/command.h"
#include "formats/common/time_label.h"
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
    if (label.key == label::kTime || label.key == label::kCommitTime)
      label.value = TimeLabel(label.value);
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
    std::vector<Label> changes = host ? HostLabels() : std::vector<Label>();
    const std::vector<Label> named = TakeLabels(command.arguments());
    if (!git && !host && named.empty())
      throw Error("nothing to add: give KEY=VALUE, --git or --host");
    std::optional<CodeLabeller> code;
    if (git) {
      code.emplace(command.doubts());
      // A commit that is given by name must not get the checkout's time and depth.
      const std::string commit = Repository().Find(std::string(Labels(named).Get(label::kCommit)));
      if (!commit.empty())
        std::ranges::copy(CommitLabels(Repository(), commit), std::back_inserter(changes));
    }
    changes.insert(changes.end(), named.begin(), named.end());
    const std::string now = git || host ? FormatTime(Now()) : "";

    // A run's results share their labels, so the work is done once for all of them.
    std::optional<Labels> before;
    Labels after;
    const auto relabel = [&](Result& result) {
      if (result.labels != before) {
        before = result.labels;
        after = code ? code->Apply(*before) : *before;
        if (after.Get(label::kTime).empty()) after = after.With(label::kTime, now);
        after = after.With(changes);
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
