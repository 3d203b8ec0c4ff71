#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "cli/command.h"
#include "model/parts.h"
#include "model/selection.h"
#include "process/git.h"
#include "profile/folded.h"
#include "profile/pprof.h"
#include "profile/profile_file.h"

using namespace perfstream;

namespace {

bool IsChosen(const Result& result, const Selector& selector) {
  return result.IsTest() && result.status == Status::kSuccess && selector.Selects(result);
}

std::vector<std::string> ReadProfiles(const std::vector<std::string>& files) {
  const std::string root = Repository().Top();
  std::vector<std::string> profiles;
  for (const std::string& file : files) {
    Profile profile = ReadProfile(Input::Open(file));
    MakePathsRelative(profile, root);
    profiles.push_back(EncodePprof(profile));
  }
  return profiles;
}

// The runs of a test share the profiles, which go with the first.
void Attach(const std::vector<std::string>& files, const Selector& selector, ResultReader& in,
            ResultWriter& out) {
  std::vector<std::string> profiles;
  std::string trouble;
  try {
    profiles = ReadProfiles(files);
  } catch (const Error& error) {
    trouble = error.what();  // The results go on all the same.
  }
  std::set<std::pair<std::string, size_t>> done;
  for (Result result; in.Next(result); out.Write(result)) {
    if (!IsChosen(result, selector) ||
        !done.emplace(result.test, result.labels.MeasurementHash()).second)
      continue;
    EditParts(result, [left = profiles](Result& part) mutable {
      std::ranges::move(std::exchange(left, {}), std::back_inserter(part.profiles));
      return true;
    });
  }
  if (!trouble.empty()) throw Error("{}", trouble);
  if (done.empty()) throw Error("no successful result matches, so the profile is not attached");
}

Profile OnlyProfile(ResultReader& in, const Selector& selector) {
  std::map<std::string, std::vector<std::string>> profiles;
  for (Result result; in.Next(result);) {
    if (result.IsError()) throw Error("the stream is broken: {}", result.reason);
    if (!IsChosen(result, selector)) continue;
    for (std::string& profile : ProfilesOf(result)) {
      profiles[result.test + " with " + result.labels.WithoutRun().ToString()].push_back(
          std::move(profile));
    }
  }
  if (profiles.empty()) throw Error("no result that matches has a profile");
  if (profiles.size() > 1) {
    throw Error(
        "{} have profiles; choose one with --test and --label. Two of them are:\n  {}\n  {}",
        Count(profiles.size(), "measurement"), profiles.begin()->first, profiles.rbegin()->first);
  }
  return MeanRun(JoinProfiles(profiles.begin()->second)[0]);
}

}  // namespace

int main(int argc, char** argv) {
  Command command(
      {.name = "perfstream-profile",
       .summary = "Attach a profile to results, or write one out",
       .example = "gobench-to-subunit bench.txt | perfstream-profile --attach cpu.pprof\n"
                  "perfstream-profile --format pprof --label version=HEAD run.subunit > cpu.pprof"},
      argc, argv);
  std::vector<std::string> files;
  std::string format;
  Selection selection;
  command.Option("attach", "FILE", files, "pprof, .cpuprofile, callgrind or folded stacks");
  command.Choice("format", "pprof|folded", format, "write the profile out, in place of the stream");
  command.Option("test", "GLOB", selection.tests, "only these tests");
  command.Option("label", "KEY=VALUE", selection.labels, "only results with this label");

  if (!command.HasOption("format")) {
    return command.RunFilter([&](ResultReader& in, ResultWriter& out) {
      if (files.empty()) throw Error("give --attach or --format; see --help");
      Attach(files, Selector(selection), in, out);
    });
  }
  return command.Run([&] {
    if (!files.empty()) throw Error("give --attach or --format, not both");
    if (format == "pprof" && StandardOutput().IsTerminal())
      throw Error("pprof is binary; redirect it to a file");
    ResultReader in = command.OpenInput();
    const Profile profile = OnlyProfile(in, Selector(selection));
    if (format == "pprof") StandardOutput().KeepBytes();
    StandardOutput().Write(format == "pprof" ? EncodePprof(profile) : FoldedText(profile));
    return kExitFine;
  });
}
