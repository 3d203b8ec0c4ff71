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

}  // namespace perfstream
