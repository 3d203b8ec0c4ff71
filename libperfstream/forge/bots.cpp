#include "forge/bots.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <tuple>

#include "base/clock.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "model/parts.h"
#include "model/stream.h"
#include "process/history.h"

namespace perfstream {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

bool IsOfPullRequest(const Result& result) {
  return result.IsTest() && !result.labels.Get(label::kPr).empty() &&
         !HeadOf(result.labels).empty();
}

// The earliest signs of a push, so that a slow bot's late results do not make it look new. Depth
// comes last, because a squashed branch is newer and shallower.
struct Age {
  double committed = kNever;
  double measured = kNever;
  int64_t depth = 0;
  size_t arrival = 0;

  void Add(const Labels& labels) {
    committed = std::min(committed, ParseTime(labels.Get(label::kCommitTime)).value_or(kNever));
    measured = std::min(measured, ParseTime(labels.Get(label::kTime)).value_or(kNever));
    depth = std::max(depth, ParseInteger(labels.Get(label::kCommitDepth)).value_or(0));
  }
};

std::string NewestHead(const std::vector<Result>& results) {
  std::map<std::string, Age> ages;
  for (const Result& result : results) {
    if (!IsOfPullRequest(result) || result.status == Status::kMissing) continue;
    Age& age = ages.try_emplace(std::string(HeadOf(result.labels)), Age{.arrival = ages.size()})
                   .first->second;
    ForEachPart(result, [&](const Result& part) { age.Add(part.labels); });
  }
  const auto all_have = [&](double Age::*time) {
    return std::all_of(ages.begin(), ages.end(), [&](auto& a) { return a.second.*time != kNever; });
  };
  const bool committed = all_have(&Age::committed);
  const bool measured = all_have(&Age::measured);
  const auto order = [&](const Age& age) {
    return std::tuple(committed ? age.committed : 0, measured ? age.measured : 0, age.depth,
                      age.arrival);
  };
  const auto newest = std::max_element(ages.begin(), ages.end(), [&](auto& a, auto& b) {
    return order(a.second) < order(b.second);
  });
  return newest == ages.end() ? "" : newest->first;
}

// Empty unless every result that names one agrees.
std::string OnlyHead(const std::vector<Result>& results) {
  std::set<std::string_view> heads;
  for (const Result& result : results) {
    if (result.IsTest()) heads.insert(HeadOf(result.labels));
  }
  heads.erase("");
  return std::string(heads.size() == 1 ? *heads.begin() : "");
}

std::string OnlyPullRequest(const std::vector<Result>& results) {
  std::string_view pr;
  for (const Result& result : results) {
    const std::string_view next = result.labels.Get(label::kPr);
    if (next.empty() || !result.IsTest()) continue;
    if (!pr.empty() && next != pr) {
      throw Error("the results are of pull requests {} and {}; keep one with --label pr=N of {}",
                  Quote(pr), Quote(next), "perfstream-history or perfstream-select");
    }
    pr = next;
  }
  return std::string(pr);
}

std::string TargetOf(const std::vector<Result>& results) {
  for (const Result& result : results) {
    const std::string_view target = result.labels.Get(label::kPrTarget);
    if (!target.empty()) return std::string(target);
    for (const Metric& metric : result.metrics) {
      if (!metric.verdict) continue;
      const std::string_view branch = metric.verdict->baseline_labels.Get(label::kBranch);
      if (!branch.empty()) return std::string(branch);
    }
  }
  return "";
}

}  // namespace

std::string BotOf(const Labels& labels) {
  const std::string_view device = labels.Get(label::kDevice);
  return std::string(device.empty() ? labels.Get(label::kHost) : device);
}

Push NewestPush(std::vector<Result> results) {
  std::set<std::string> bots;
  for (const Result& result : results) {
    if (result.IsTest()) bots.insert(BotOf(result.labels));
  }
  std::erase_if(results, [](const Result& result) {
    return result.IsTest() && result.role != Role::kCandidate && !result.MeasurementFailed();
  });
  Push push{.pr = OnlyPullRequest(results), .known_bots = {bots.begin(), bots.end()}};
  const std::string newest = NewestHead(results);
  std::erase_if(results, [&](const Result& result) {
    return !newest.empty() && IsOfPullRequest(result) && HeadOf(result.labels) != newest;
  });
  push.head = OnlyHead(results);
  push.target = TargetOf(results);
  push.results = std::move(results);
  return push;
}

std::vector<std::string> ActiveBots(const std::string& db, const std::string& branch) {
  Captured latest = AskHistory(db, {"--branch=" + branch, "--since=14d", "--last=1"});
  if (latest.status != 0) {
    Warn(fmt::format("cannot tell which bots did not run: {}", Trim(latest.errors)));
    return {};
  }
  std::set<std::string> bots;
  ResultReader in(Input::FromBytes(std::move(latest.output), "perfstream-history"));
  for (Result result; in.Next(result);) {
    if (result.IsTest()) bots.insert(BotOf(result.labels));
  }
  return {bots.begin(), bots.end()};
}

std::vector<std::string> AbsentBots(const Push& push) {
  std::set<std::string> absent(push.known_bots.begin(), push.known_bots.end());
  absent.erase("");
  for (const Result& result : push.results) {
    if (result.IsTest()) absent.erase(BotOf(result.labels));
  }
  return {absent.begin(), absent.end()};
}

}  // namespace perfstream
