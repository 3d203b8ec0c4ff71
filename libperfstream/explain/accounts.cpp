#include "explain/accounts.h"

#include <algorithm>

#include "base/summary.h"

namespace perfstream {
namespace {

constexpr int kMostCallersPassed = 20;

size_t OwnerOf(const Sources& sources, size_t side, const Stack& stack) {
  const auto at = [&](size_t depth) -> const SourcePlace& {
    return sources.At(side, stack[depth]);
  };
  const auto first = [&](const auto& wanted) {
    size_t depth = 0;
    while (depth < stack.size() && !wanted(at(depth))) ++depth;
    return depth;
  };
  size_t depth = first([](const SourcePlace& place) { return place.hunk != nullptr; });
  // Code that was moved into a new function, or out of a removed one, is still its caller's work.
  while (depth + 1 < stack.size() && at(depth).one_sided && at(depth + 1).hunk) ++depth;
  if (depth == stack.size()) depth = first([](const SourcePlace& place) { return place.own; });
  if (depth == stack.size()) {
    depth = first([](const SourcePlace& place) {
      return place.function != kKernelFrame && place.function != kWaitingFrame;
    });
  }
  return depth == stack.size() ? 0 : depth;
}

// A function answers for its own work and for its extra calls, not for being called more.
class CallCounts {
 public:
  CallCounts(const Sources& sources, std::map<std::string, Account>& accounts)
      : accounts_(accounts) {
    for (const size_t side : {kBefore, kAfter}) {
      for (const ProfileSample& sample : sources.profile(side).samples) {
        if (sample.calls == 0 || sample.stack.size() != 2) continue;
        const std::string& callee = sources.At(side, sample.stack[0]).function;
        const SourcePlace& caller = sources.At(side, sample.stack[1]);
        if (caller.function == callee) continue;
        calls_[callee].at(side) += sample.calls;
        if (!caller.own) continue;
        Edge& edge = edges_[callee][caller.function];
        edge.calls.at(side) += sample.calls;
        if (side == kAfter && (!edge.site || caller.hunk)) edge.site = &caller;
        accounts.try_emplace(caller.function, Account{RunCosts(sources), RunCosts(sources)});
      }
    }
  }

  void PassOnExtraCalls() {
    for (auto& [function, account] : accounts_) {
      const auto unchanged = [&costs = account](size_t side) {
        return costs.all.MeanOf(side) - costs.on_changed_lines.MeanOf(side);
      };
      const double due = std::min(unchanged(kAfter) - unchanged(kBefore),
                                  unchanged(kBefore) * GrowthOfCalls(function));
      if (due > 0) Pass(function, due, kMostCallersPassed);
    }
  }

 private:
  struct Edge {
    std::array<double, 2> calls{};
    const SourcePlace* site = nullptr;

    double extra() const { return std::max(calls[kAfter] - calls[kBefore], 0.0); }
  };

  double GrowthOfCalls(const std::string& function) {
    const auto [before, after] = calls_[function];
    return before > 0 && after > before ? after / before - 1 : 0;
  }

  // It follows the caller that added the most calls.
  void Pass(const std::string& callee, double cost, int steps) {
    const std::map<std::string, Edge>& callers = edges_[callee];
    const auto main =
        std::ranges::max_element(callers, {}, [](auto& one) { return one.second.extra(); });
    if (main == callers.end() || main->second.extra() == 0) return;
    const auto& [caller, edge] = *main;
    accounts_.at(callee).passed -= cost;
    Account& account = accounts_.at(caller);
    account.passed += cost;
    account.extra_call = edge.site;
    account.extra_callee = callee;
    const double share = std::min(edge.calls[kBefore] * GrowthOfCalls(caller) / edge.extra(), 1.0);
    if (share > 0 && steps > 0) Pass(caller, cost * share, steps - 1);
  }

  std::map<std::string, Account>& accounts_;
  std::map<std::string, std::array<double, 2>> calls_;
  std::map<std::string, std::map<std::string, Edge>> edges_;  // by callee and caller
};

}  // namespace

RunCosts::RunCosts(const Sources& sources) {
  for (const size_t side : {kBefore, kAfter}) {
    work.at(side) = waiting.at(side) = std::vector<double>(sources.profile(side).runs);
  }
}

void RunCosts::Add(size_t side, const ProfileSample& sample, bool is_waiting) {
  std::vector<double>& costs = (is_waiting ? waiting : work).at(side);
  for (size_t run = 0; run < costs.size(); ++run) costs[run] += sample.values[run];
}

double RunCosts::MeanOf(size_t side) const { return Mean(work.at(side)) + Mean(waiting.at(side)); }

Accounts::Accounts(const Sources& sources) : total(sources), on_changed_lines(sources) {
  const Account empty = {total, total};
  for (const size_t side : {kBefore, kAfter}) {
    for (const ProfileSample& sample : sources.profile(side).samples) {
      const size_t depth = OwnerOf(sources, side, sample.stack);
      const SourcePlace& owner = sources.At(side, sample.stack[depth]);
      const bool waits = sources.At(side, sample.stack[0]).function == kWaitingFrame;
      Account& account = by_function.try_emplace(owner.function, empty).first->second;
      account.charges.push_back(
          {side, &sample, depth, (side == kAfter ? 1 : -1) * Mean(sample.values)});
      for (RunCosts* costs : {&total, &account.all}) costs->Add(side, sample, waits);
      if (!owner.hunk) continue;
      for (RunCosts* costs : {&on_changed_lines, &account.on_changed_lines})
        costs->Add(side, sample, waits);
    }
  }
  CallCounts(sources, by_function).PassOnExtraCalls();
}

}  // namespace perfstream
