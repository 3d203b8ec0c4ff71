// The code that a process had mapped, and the unwinding of a copy of its stack.
//
// Only the stack pointer, the frame pointer and the return address are followed, by each binary's
// own tables. That serves all that compilers write, and the rules can be kept by address. libdw's
// unwinder would have to load every binary again for each process.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "sampler/binary.h"
#include "sampler/recorder/event.h"

namespace perfstream {

struct CodePlace {
  Binary* binary = nullptr;
  uint64_t offset = 0;

  auto operator<=>(const CodePlace&) const = default;
};

struct Unwound {
  std::vector<CodePlace> places;  // leaf first
  bool whole = false;
};

class AddressSpace {
 public:
  void Map(uint64_t start, uint64_t size, CodePlace place);
  Unwound Unwind(recorder::Registers registers, std::string_view stack) const;

 private:
  struct Mapping {
    uint64_t size;
    CodePlace place;
  };

  CodePlace Find(uint64_t address) const;

  std::map<uint64_t, Mapping> mappings_;  // by their start
};

}  // namespace perfstream
