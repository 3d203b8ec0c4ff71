// Which of several configurations is nearest to a wanted one: the one from which the fewest labels
// differ, and of those the newest.
//
// Comparing each wanted configuration with every known one is quadratic, which shows when a label
// such as a job number makes thousands of them. So the known ones are grouped by their set of keys,
// and within a group they are looked up by their values under the keys that could still agree.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/labels.h"

namespace perfstream {

class ConfigurationIndex {
 public:
  // Oldest first, and at least one. Only the labels of the configuration count.
  explicit ConfigurationIndex(const std::vector<Labels>& known);

  // An index into `known`.
  size_t Nearest(const Labels& wanted);

 private:
  using Keys = std::vector<std::string_view>;
  struct Group {
    std::vector<size_t> members;
    // For a set of keys, the newest member with each combination of values. Made when needed.
    std::map<Keys, std::unordered_map<std::string, size_t>> newest_by_values;
  };

  // The newest of the members that agree with `wanted` on the most keys.
  size_t NearestIn(const Keys& keys, Group& group, const Labels& wanted);
  const size_t* NewestAgreeing(const Keys& keys, Group& group, const Labels& wanted);
  bool IsNearer(size_t first, size_t second, const Labels& wanted) const;

  std::vector<Labels> known_;
  std::map<Keys, Group> groups_;
};

}  // namespace perfstream
