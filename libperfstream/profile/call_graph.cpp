#include "profile/call_graph.h"

#include <algorithm>

#include "profile/function_name.h"

namespace perfstream {
namespace {

// As shares of the total. A smaller cost follows only its function's main caller.
constexpr double kLeastShareToSplit = 5e-4;
// A function's cheaper lines count together, and it is left out if even their sum is less.
constexpr double kLeastShareOfLine = 5e-5;
constexpr double kShareOfCostlyFunction = 0.01;
constexpr size_t kMaxImpliedDepth = 200;

}  // namespace

uint32_t CallGraph::Function(const std::string& module, const std::string& name) {
  const auto [entry, added] = node_numbers_.try_emplace({module, name}, nodes_.size());
  if (added) nodes_.push_back({module, name});
  return entry->second;
}

uint32_t CallGraph::File(const std::string& name) {
  const auto [entry, added] = file_numbers_.try_emplace(name, files_.size());
  if (added) files_.push_back(name);
  return entry->second;
}

void CallGraph::AddCost(const Site& site, double cost) {
  costs_[site] += cost;
  total_ += cost;
}

void CallGraph::AddCalls(const Site& caller, uint32_t callee, double calls, double cost) {
  Calls& known = nodes_[callee].callers[caller];
  known.count += calls;
  known.cost += cost;
}

class CallGraph::StackMaker {
 public:
  StackMaker(const CallGraph& graph, const std::string& unit)
      : graph_(graph), builder_(unit), on_stack_(graph.nodes_.size()) {}

  Profile Make() && {
    const double least = kLeastShareOfLine * graph_.total_;
    std::map<Site, double> cheap;
    std::map<uint32_t, Site> first_sites;
    for (const auto& [site, cost] : graph_.costs_) {
      first_sites.try_emplace(site.function, Site{site.function, site.file});
      if (cost > least || KeepsEveryLine(site.function)) {
        Climb(site, cost);
      } else {
        cheap[{site.function, site.file}] += cost;
      }
    }
    for (const auto& [site, cost] : cheap) {
      cost > least ? Climb(site, cost) : builder_.Add({builder_.NamedFrame("[others]")}, 0, cost);
    }
    for (const auto& [function, site] : first_sites) AddCounts(site, least);
    return std::move(builder_).Finish();
  }

 private:
  double CostOfCalls(uint32_t function) const {
    double cost = 0;
    for (const auto& [caller, calls] : graph_.nodes_[function].callers) cost += calls.cost;
    return cost;
  }

  // The cheap head of a loop may be what decides a costly function's calls.
  bool KeepsEveryLine(uint32_t function) const {
    return !IsSystemPath(graph_.nodes_[function].module) &&
           CostOfCalls(function) > kShareOfCostlyFunction * graph_.total_;
  }

  uint32_t FrameOf(const Site& site) {
    const auto [entry, added] = frames_.try_emplace(site);
    if (!added) return entry->second;
    const Node& node = graph_.nodes_[site.function];
    // Callgrind numbers the levels of a recursion, as in parse'2.
    std::string name = node.name.substr(0, node.name.find('\''));
    if (IsSystemPath(node.module)) name = std::string(PublicLibraryName(name));
    if (name.starts_with("0x")) name = ModuleFrameName(node.module);
    return entry->second = builder_.Frame({name, graph_.files_[site.file], node.module}, site.line);
  }

  void Climb(const Site& site, double cost) {
    stack_.push_back(FrameOf(site));
    on_stack_[site.function] = true;
    std::vector<std::pair<double, Site>> callers;
    double sum = 0;
    for (const auto& [caller, calls] : graph_.nodes_[site.function].callers) {
      if (on_stack_[caller.function] || calls.cost <= 0) continue;
      callers.emplace_back(calls.cost, caller);
      sum += calls.cost;
    }
    if (callers.empty() || stack_.size() == kMaxImpliedDepth) {
      builder_.Add(stack_, 0, cost);
    } else {
      const auto main = std::ranges::max_element(callers);
      double left = cost;
      for (const auto& [weight, caller] : callers) {
        const double share = cost * weight / sum;
        if (caller == main->second || share <= kLeastShareToSplit * graph_.total_) continue;
        Climb(caller, share);
        left -= share;
      }
      Climb(main->second, std::max(left, 0.0));
    }
    on_stack_[site.function] = false;
    stack_.pop_back();
  }

  void AddCounts(const Site& callee, double least) {
    if (CostOfCalls(callee.function) <= least) return;
    for (const auto& [caller, calls] : graph_.nodes_[callee.function].callers) {
      builder_.Add({FrameOf(callee), FrameOf(caller)}, 0, 0, calls.count);
    }
  }

  const CallGraph& graph_;
  ProfileBuilder builder_;
  std::map<Site, uint32_t> frames_;
  std::vector<bool> on_stack_;  // by function
  Stack stack_;
};

Profile CallGraph::ToProfile(const std::string& unit) const {
  return StackMaker(*this, unit).Make();
}

}  // namespace perfstream
