// Costs and calls without stacks, as callgrind counts them, and the stacks that they imply.
//
// Each line's cost is shared among its function's callers by what their calls cost, and so on
// upwards. That is exact for a leaf and its callers, and an estimate further up. The total holds.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "profile/profile.h"

namespace perfstream {

class CallGraph {
 public:
  // A line of a function. Where code was inlined, the file is that code's.
  struct Site {
    uint32_t function = 0;
    uint32_t file = 0;
    uint32_t line = 0;

    auto operator<=>(const Site&) const = default;
  };

  uint32_t Function(const std::string& module, const std::string& name);
  uint32_t File(const std::string& name);
  void AddCost(const Site& site, double cost);
  // `cost` includes all that the callee calls.
  void AddCalls(const Site& caller, uint32_t callee, double calls, double cost);

  Profile ToProfile(const std::string& unit) const;

 private:
  struct Calls {
    double count = 0;
    double cost = 0;
  };
  struct Node {
    std::string module;
    std::string name;
    std::map<Site, Calls> callers;
  };
  class StackMaker;

  std::vector<Node> nodes_;
  std::vector<std::string> files_;
  std::map<std::pair<std::string, std::string>, uint32_t> node_numbers_;
  std::map<std::string, uint32_t> file_numbers_;
  std::map<Site, double> costs_;
  double total_ = 0;
};

}  // namespace perfstream
