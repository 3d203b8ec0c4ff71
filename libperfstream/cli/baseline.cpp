#include "cli/baseline.h"

#include <cstdlib>
#include <map>

#include "base/error.h"
#include "config/toml.h"
#include "model/merge.h"
#include "model/stream.h"
#include "process/program.h"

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

  // In the environment, since the address may hold a password.
  if (!request.db.empty()) setenv("PERFSTREAM_DB", request.db.c_str(), 1);
  std::vector<std::string> command{"perfstream-history", "--baseline-for", "-"};
  if (!request.policy_file.empty())
    command.insert(command.end(), {"--policy", request.policy_file});
  if (!request.against.empty()) command.insert(command.end(), {"--against", request.against});
  if (!FindProgram(command[0]))
    throw Error("--db needs perfstream-history, which is not installed");
  Captured answer = Capture(command, stream.buffer());
  WriteStandardError(answer.errors);

  ResultReader in(Input::FromBytes(std::move(answer.output), command[0]));
  in.AllowEmpty();
  Merger merger;
  for (Result result; in.Next(result);) merger.Add(result);
  if (answer.status != 0 && !in.outcome().broken) {
    merger.Add(ErrorTest(fmt::format("perfstream-history ended with status {}", answer.status)));
  }
  return merger.Finish();
}

std::function<const Policy*(std::string_view)> PolicyHistory(const std::string& policy_file) {
  const size_t name = policy_file.rfind('/') + 1;
  return [directory = name > 0 ? policy_file.substr(0, name) : ".", file = policy_file.substr(name),
          known = std::map<std::string, std::optional<Policy>>()](std::string_view commit) mutable {
    const auto [entry, added] = known.try_emplace(std::string(commit));
    const std::optional<std::string> text =
        added ? Git(directory, {"show", "--end-of-options", entry->first + ":./" + file})
              : std::nullopt;
    try {
      if (text) entry->second = Policy::From(TomlTable::Parse(*text, file));
    } catch (const Error&) {
      // A policy that was broken then accepted nothing.
    }
    return entry->second ? &*entry->second : nullptr;
  };
}

}  // namespace perfstream
