#include "model/machine.h"

#include "base/number.h"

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

const Label* MachineRule::ProcessorOf(const Labels& labels) const {
  for (const Label& label : labels.all()) {
    // A number is a count of processors, or a share of one.
    if ((label.key != "cpu" && !label.key.ends_with("_cpu")) || ParseNumber(label.value)) continue;
    return !match && Of(labels).empty() ? &label : nullptr;
  }
  return nullptr;
}

bool MachineRule::AreOtherProcessors(const Labels& first, const Labels& second) const {
  const Label* processor = ProcessorOf(first);
  const std::string_view other = processor ? second.Get(processor->key) : "";
  return !other.empty() && other != processor->value;
}

const Labels& MachineCache::Of(const Labels& labels) {
  const auto [entry, added] = machines_.try_emplace(std::string(labels.bytes()));
  if (added) entry->second = rule_.Of(labels);
  return entry->second;
}

}  // namespace perfstream
