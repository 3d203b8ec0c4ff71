#include "baseline/stream/from_store.h"

#include <map>

#include "base/error.h"
#include "base/files.h"
#include "config/toml.h"
#include "model/merge.h"
#include "model/stream.h"
#include "process/git.h"
#include "process/history.h"

namespace perfstream {

std::vector<Result> BaselineFromStore(const std::vector<Result>& candidates,
                                      const StoreRequest& request) {
  Output stream = Output::ToMemory();
  ResultWriter writer(&stream);
  for (const Result& result : candidates) {
    if (!result.IsError()) writer.Write(result);
  }
  writer.Finish();
  if (writer.outcome().tests == 0) return {};

  std::vector<std::string> options{"--baseline-for", "-"};
  if (!request.policy_file.empty()) options.push_back("--policy=" + request.policy_file);
  if (!request.against.empty()) options.push_back("--against=" + request.against);
  Captured answer = AskHistory(request.db, options, stream.buffer());
  WriteStandardError(answer.errors);

  ResultReader in(Input::FromBytes(std::move(answer.output), "perfstream-history"));
  in.AllowEmpty();
  std::vector<Result> baseline = ReadMerged(in);
  if (answer.status != 0 && !in.outcome().broken) {
    baseline.push_back(
        ErrorTest(fmt::format("perfstream-history ended with status {}", answer.status)));
  }
  return baseline;
}

std::function<const Policy*(std::string_view)> PolicyHistory(const std::string& policy_file) {
  return [git = Repository(DirectoryOf(policy_file)),
          file = policy_file.substr(policy_file.rfind('/') + 1),
          known = std::map<std::string, std::optional<Policy>>()](std::string_view commit) mutable {
    const auto [entry, added] = known.try_emplace(std::string(commit));
    const std::optional<std::string> text =
        added ? git.Try({"show", "--end-of-options", entry->first + ":./" + file}) : std::nullopt;
    try {
      if (text) entry->second = Policy::From(TomlTable::Parse(*text, file));
    } catch (const Error&) {
      // A policy that was broken then accepted nothing.
    }
    return entry->second ? &*entry->second : nullptr;
  };
}

}  // namespace perfstream
