// From an address to its source: the line, and the functions that were inlined there.
//
// libdw's own dwarf_getscopes walks a whole unit for each address. Here a unit is walked once, when
// a sample first falls in it.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "profile/profile.h"

namespace perfstream {

struct SourceFrame {
  ProfileFunction function;  // without its module
  uint32_t line = 0;
};

// C++ and Rust symbols become readable. Any other stays as it is.
std::string Demangle(const char* symbol);

class DebugInfo {
 public:
  explicit DebugInfo(Dwarf* dwarf);

  // Innermost first. None if the address has no debug information.
  std::vector<SourceFrame> FramesAt(uint64_t address);
  // Of the units that were asked about, each with its flags.
  const std::set<std::string>& compilers() const { return compilers_; }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  // A function, or a copy of one that was inlined.
  struct Scope {
    Dwarf_Die die;
    size_t caller;
  };
  struct Range {
    uint64_t low;
    uint64_t high;
    size_t index;
  };
  struct Unit {
    Dwarf_Die die;
    bool walked = false;
    std::vector<Range> ranges;  // of scopes, each after those that hold it
  };

  static void AddRanges(Dwarf_Die* die, size_t index, std::vector<Range>& ranges);
  Unit& Walked(Unit& unit);
  void Walk(Dwarf_Die* parent, size_t scope, int depth, Unit& unit);
  std::string NameOf(Dwarf_Die die, int depth = 0);
  const std::string& PathOf(const char* name, Unit& unit);

  std::vector<Unit> units_;
  std::vector<Range> unit_ranges_;  // by address
  std::vector<Scope> scopes_;
  std::unordered_map<const void*, Dwarf_Die> parents_;  // of what has a qualified name
  std::unordered_map<const char*, std::string> paths_;
  std::set<std::string> compilers_;
};

}  // namespace perfstream
