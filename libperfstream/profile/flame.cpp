#include "profile/flame.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "model/explanation_text.h"
#include "model/units.h"
#include "profile/pprof.h"

namespace perfstream {
namespace {

constexpr double kLeastShareDrawn = 0.002;
constexpr size_t kMaxFlameDepth = 64;

class FlameTree {
 public:
  // A function that calls itself is drawn once.
  void Add(const Profile& profile, const Stack& stack, size_t side, double value) {
    size_t node = 0;
    size_t depth = 0;
    nodes_[0].values.at(side) += value;
    for (auto frame = stack.rbegin(); frame != stack.rend() && depth < kMaxFlameDepth; ++frame) {
      const std::string& name = profile.FunctionOf(*frame).name;
      if (node != 0 && name == nodes_[node].name) continue;
      node = nodes_[node].children.try_emplace(name, nodes_.size()).first->second;
      if (node == nodes_.size()) nodes_.push_back({name});
      nodes_[node].values.at(side) += value;
      ++depth;
    }
  }

  void Write(size_t node, Stack stack, ProfileBuilder& builder) const {
    if (node != 0) stack.insert(stack.begin(), builder.NamedFrame(nodes_[node].name));
    std::array<double, 2> own = nodes_[node].values;
    for (const auto& [name, child] : nodes_[node].children) {
      if (!IsDrawn(child)) continue;
      Write(child, stack, builder);
      for (const size_t side : {0, 1}) own.at(side) -= nodes_[child].values.at(side);
    }
    if (node == 0) stack = {builder.NamedFrame("[others]")};
    for (const size_t side : {0, 1}) builder.Add(stack, side, std::max(own.at(side), 0.0));
  }

  void Lay(size_t node, size_t depth, double start, std::vector<FlameBox>& boxes) const {
    const auto [before, after] = nodes_[node].values;
    boxes.push_back({std::string(nodes_[node].name), depth, start, before, after});
    for (const auto& [name, child] : nodes_[node].children) {
      if (IsDrawn(child) && nodes_[child].values[1] > 0) Lay(child, depth + 1, start, boxes);
      start += nodes_[child].values[1];
    }
  }

 private:
  struct Node {
    std::string_view name;
    std::array<double, 2> values{};
    std::map<std::string_view, size_t> children;
  };

  bool IsDrawn(size_t node) const {
    return std::ranges::max(nodes_[node].values) >
           kLeastShareDrawn * std::ranges::max(nodes_[0].values);
  }

  std::vector<Node> nodes_ = {{"all"}};
};

}  // namespace

std::string EncodeFlameStacks(const Profile& before, const Profile& after) {
  FlameTree tree;
  for (const size_t side : {0, 1}) {
    const Profile& profile = side == 0 ? before : after;
    for (const ProfileSample& sample : profile.samples) {
      const double sum = std::reduce(sample.values.begin(), sample.values.end());
      if (sum > 0) tree.Add(profile, sample.stack, side, sum / static_cast<double>(profile.runs));
    }
  }
  ProfileBuilder builder(after.unit);
  tree.Write(0, {}, builder);
  return EncodePprof(std::move(builder).Finish());
}

std::string Describe(const FlameBox& box, std::string_view unit) {
  return fmt::format("{}: {} before, {} now ({})", box.name, FormatQuantity(box.before, unit),
                     FormatQuantity(box.after, unit), SignedQuantity(box.after - box.before, unit));
}

std::string ColourOf(const FlameBox& box) {
  const double strength = std::abs(box.after - box.before) / std::max(box.after, box.before);
  return fmt::format("hsl({} {:.0f}% {:.0f}%)", box.after > box.before ? 22 : 208,
                     std::min(250 * strength, 95.0), 88 - 26 * strength);
}

std::vector<FlameBox> FlameBoxes(std::string_view stacks) {
  Profile profile;
  try {
    profile = DecodePprof(stacks);
  } catch (const Error&) {
    return {};  // The rest of the explanation is still worth showing.
  }
  if (profile.runs != 2) return {};
  FlameTree tree;
  for (const ProfileSample& sample : profile.samples) {
    for (const size_t side : {0, 1}) tree.Add(profile, sample.stack, side, sample.values[side]);
  }
  std::vector<FlameBox> boxes;
  tree.Lay(0, 0, 0, boxes);
  if (boxes[0].after <= 0) boxes.clear();
  return boxes;
}

}  // namespace perfstream
