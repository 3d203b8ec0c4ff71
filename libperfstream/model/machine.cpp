#include "model/machine.h"

namespace perfstream {

std::vector<std::string> MachineRule::KeysFor(const Labels& labels) const {
  if (match) return *match;
  std::vector<std::string> keys{std::string(label::kDevice)};
  if (labels.Get(label::kDevice).empty()) keys.emplace_back(label::kHost);
  return keys;
}

Labels MachineRule::Of(const Labels& labels) const {
  std::vector<Label> machine;
  for (const std::string& key : KeysFor(labels)) {
    machine.push_back({key, std::string(labels.Get(key))});
  }
  return Labels(std::move(machine));
}

const Labels& MachineCache::Of(const Labels& labels) {
  const auto [entry, added] = machines_.try_emplace(std::string(labels.bytes()));
  if (added) entry->second = rule_.Of(labels);
  return entry->second;
}

}  // namespace perfstream
