// Callgrind's output.
#pragma once

#include <string>
#include <string_view>

#include "base/io.h"
#include "profile/call_graph.h"

namespace perfstream {

bool LooksLikeCallgrind(std::string_view start);

// A run may leave several files, one for each process or dump. They make one profile.
class CallgrindReader {
 public:
  // Reads the first of its events.
  void Add(Input& input);
  Profile Finish() const { return graph_.ToProfile(unit_); }

 private:
  CallGraph graph_;
  std::string unit_;
};

}  // namespace perfstream
