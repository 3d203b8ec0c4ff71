#include "explain/stored_profiles.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/order.h"
#include "model/stream.h"
#include "process/history.h"

namespace perfstream {
namespace {

constexpr int kCommitsSearched = 50;

// Only those that have a profile. Finding none is no trouble.
std::vector<Result> AskForProfiled(const StoreRequest& request, std::vector<std::string> options) {
  if (!request.policy_file.empty()) options.push_back("--policy=" + request.policy_file);
  const Captured history = AskHistory(request.db, std::move(options));
  std::vector<Result> results;
  ResultReader in(Input::FromBytes(history.output, "perfstream-history"));
  for (Result result; in.Next(result);) {
    if (result.IsError() && !result.reason.ends_with(kNoStoredResult))
      throw Error("{}", result.reason);
    if (!result.profiles.empty()) results.push_back(result);
  }
  return results;
}

// Where there is no verdict, the store chooses as it would for the gate.
std::map<std::string, Labels> BaselinesByTest(const std::vector<ToExplain>& tests,
                                              const StoreRequest& request, const Policy& policy) {
  std::map<std::string, Labels> baselines;
  std::vector<Result> unjudged;
  for (const auto [test, profiled] : tests) {
    const Labels labels = BaselineLabelsOf(*test);
    labels.empty() ? unjudged.push_back(*profiled) : void(baselines[profiled->test] = labels);
  }
  StreamBaseline source(policy);
  AddStoredBaseline(unjudged, request, source);
  for (const Result& error : source.Finish()) throw Error("{}", error.reason);
  for (const Result* result : source.All()) baselines.emplace(result->test, result->labels);
  return baselines;
}

}  // namespace

std::vector<Result> StoredProfiles(const std::vector<ToExplain>& tests, const StoreRequest& request,
                                   const Policy& policy) {
  std::vector<Result> all;
  for (const auto& [test, baseline] : BaselinesByTest(tests, request, policy)) {
    const auto option = [&labels = baseline](std::string_view key) {
      return fmt::format("--label={}={}", key, GlobEscape(labels.Get(key)));
    };
    const std::string only = "--test=" + GlobEscape(test);
    std::vector<Result> found = AskForProfiled(request, {only, option(label::kCommit), "--last=1"});
    if (found.empty()) {
      found = AskForProfiled(
          request, {only, option(label::kBranch), fmt::format("--last={}", kCommitsSearched)});
      std::erase_if(found, [&labels = baseline](const Result& result) {
        return IsOlder(labels, result.labels);
      });
    }
    std::erase_if(found, [](const Result& result) { return IsUnmerged(result.labels); });
    std::ranges::move(found, std::back_inserter(all));
  }
  return all;
}

}  // namespace perfstream
