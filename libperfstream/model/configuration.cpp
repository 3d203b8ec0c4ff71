#include "model/configuration.h"

#include <algorithm>
#include <optional>

namespace perfstream {
namespace {

// A group this small is quicker to scan than to index.
constexpr size_t kFewMembers = 8;

std::string ValuesUnder(const std::vector<std::string_view>& keys, const Labels& labels) {
  std::string values;
  for (const std::string_view key : keys) values.append(labels.Get(key)).append(1, '\0');
  return values;
}

}  // namespace

ConfigurationIndex::ConfigurationIndex(const std::vector<Labels>& known) {
  for (const Labels& labels : known) {
    Keys keys;
    for (const Label& label : known_.emplace_back(labels.Configuration()).all()) {
      keys.emplace_back(label.key);
    }
    groups_[keys].members.push_back(known_.size() - 1);
  }
}

size_t ConfigurationIndex::Nearest(const Labels& wanted) {
  size_t best = 0;
  for (auto& [keys, group] : groups_) {
    const size_t found = NearestIn(keys, group, wanted);
    if (IsNearer(found, best, wanted)) best = found;
  }
  return best;
}

bool ConfigurationIndex::IsNearer(size_t first, size_t second, const Labels& wanted) const {
  const size_t one = DifferingKeys(known_[first], wanted).size();
  const size_t other = DifferingKeys(known_[second], wanted).size();
  return one < other || (one == other && first > second);
}

size_t ConfigurationIndex::NearestIn(const Keys& keys, Group& group, const Labels& wanted) {
  if (group.members.size() > kFewMembers) {
    Keys open;
    std::ranges::copy_if(keys, std::back_inserter(open), [&](std::string_view key) {
      return NewestAgreeing({key}, group, wanted) != nullptr;
    });
    if (const size_t* found = NewestAgreeing(open, group, wanted)) return *found;
    // Each of those values is known, but not together: one of them may be the odd one out.
    std::optional<size_t> best;
    for (const std::string_view odd : open) {
      Keys rest = open;
      std::erase(rest, odd);
      if (const size_t* found = NewestAgreeing(rest, group, wanted)) {
        best = std::max(best.value_or(0), *found);
      }
    }
    if (best) return *best;
  }
  return std::ranges::min(group.members,
                          [&](size_t a, size_t b) { return IsNearer(a, b, wanted); });
}

const size_t* ConfigurationIndex::NewestAgreeing(const Keys& keys, Group& group,
                                                 const Labels& wanted) {
  std::unordered_map<std::string, size_t>& newest = group.newest_by_values[keys];
  if (newest.empty()) {
    for (const size_t member : group.members) newest[ValuesUnder(keys, known_[member])] = member;
  }
  const auto found = newest.find(ValuesUnder(keys, wanted));
  return found == newest.end() ? nullptr : &found->second;
}

}  // namespace perfstream
