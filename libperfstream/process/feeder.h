// Copies an input to a child from a process of its own, so that the child's output can be read
// meanwhile.
#pragma once

#include "base/io.h"
#include "process/memory_file.h"

namespace perfstream {

class Feeder {
 public:
  // Takes over `descriptor`, and all that is left of `input`.
  Feeder(Input& input, int descriptor);
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;
  ~Feeder();

  // Once the child has ended without complaint. Throws unless all of the input reached it, since
  // the child would take a failure here for the end.
  void Finish();

 private:
  std::string name_;
  MemoryFile problem_;  // where the copying process leaves its error message
  int pid_;
};

}  // namespace perfstream
