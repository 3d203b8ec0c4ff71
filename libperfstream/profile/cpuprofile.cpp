#include "profile/cpuprofile.h"

#include <algorithm>
#include <cmath>

#include "base/encoding.h"
#include "base/text.h"

namespace perfstream {
namespace {

constexpr double kNanosecondsPerDelta = 1e3;

struct V8Node {
  const Json* json = nullptr;
  const V8Node* parent = nullptr;
  double time = 0;
  uint32_t frame = 0;
};

uint32_t V8Line(double line) { return line > 0 && line < INT32_MAX ? std::lround(line) : 0; }

ProfileFunction V8Function(const Json& node) {
  const Json& frame = node.At("callFrame");
  ProfileFunction function{.name = frame.Text("functionName"),
                           .file = frame.Text("url"),
                           .start_line = V8Line(frame.Number("lineNumber").value_or(-1) + 1)};
  if (std::string_view url = function.file; Consume(url, "file://")) {
    function.file = PercentDecode(url);
  }
  if (function.name == "(idle)") function.name = kWaitingFrame;
  if (function.name.empty()) {
    function.name =
        fmt::format("(anonymous in {})", function.file.substr(function.file.rfind('/') + 1));
  }
  return function;
}

void AddV8Node(const V8Node& node, ProfileBuilder& builder) {
  Stack stack = {node.frame};
  // The root is no function.
  for (const V8Node* above = node.parent; above && above->parent && stack.size() <= kMaxStackDepth;
       above = above->parent) {
    stack.push_back(above->frame);
  }
  double ticks = 0;
  for (const Json& line : node.json->Items("positionTicks")) ticks += line.At("ticks").Number();
  if (!(ticks > 0)) return builder.Add(stack, 0, node.time);
  for (const Json& line : node.json->Items("positionTicks")) {
    stack[0] = builder.Frame(V8Function(*node.json), V8Line(line.At("line").Number()));
    builder.Add(stack, 0, node.time * line.At("ticks").Number() / ticks);
  }
}

}  // namespace

Profile ReadCpuprofile(const Json& file) {
  std::map<uint64_t, V8Node> nodes;
  for (const Json& node : file.At("nodes").Items()) nodes[node.At("id").Unsigned()].json = &node;
  const auto find = [&](const Json& id) -> V8Node& {
    const auto found = nodes.find(id.Unsigned());
    if (found == nodes.end()) throw id.ErrorHere("there is no node " + id.Text());
    return found->second;
  };
  const std::span<const Json> samples = file.At("samples").Items();
  const std::span<const Json> deltas = file.At("timeDeltas").Items();
  if (samples.size() != deltas.size()) {
    throw file.At("timeDeltas").ErrorHere("'samples' and 'timeDeltas' differ in length");
  }
  double total = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    // V8 may write samples slightly out of order.
    const double time = kNanosecondsPerDelta * std::max(deltas[i].Number(), 0.0);
    find(samples[i]).time += time;
    total += time;
  }
  ProfileBuilder builder("ns", samples.empty() ? 0 : total / static_cast<double>(samples.size()));
  for (auto& [id, node] : nodes) {
    node.frame = builder.Frame(V8Function(*node.json));
    for (const Json& child : node.json->Items("children")) find(child).parent = &node;
  }
  for (const auto& [id, node] : nodes) {
    if (node.time != 0) AddV8Node(node, builder);
  }
  return std::move(builder).Finish();
}

}  // namespace perfstream
