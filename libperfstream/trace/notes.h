// What a trace does not say of itself. A scenario leaves it beside the trace, in perfstream.toml.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace perfstream {

struct TraceNotes {
  std::map<std::string, std::vector<int64_t>> processes;  // pids by name
  // The part that was measured, on the scale of TraceEvent::time.
  std::optional<int64_t> from;
  std::optional<int64_t> to;
  std::string scenario;  // its hash

  static TraceNotes Load(const std::string& directory);  // empty if there are none
  void Save(const std::string& directory) const;
};

}  // namespace perfstream
