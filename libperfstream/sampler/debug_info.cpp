#include "sampler/debug_info.h"

#include <cxxabi.h>
#include <dwarf.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "profile/function_name.h"

namespace perfstream {
namespace {

constexpr int kMaxDwarfDepth = 200;

const char* TextOf(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

uint32_t NumberOf(Dwarf_Die* die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
  return number;
}

bool IsNamedScope(int tag) {
  return tag == DW_TAG_namespace || tag == DW_TAG_class_type || tag == DW_TAG_structure_type ||
         tag == DW_TAG_union_type || tag == DW_TAG_subprogram;
}

// Where a function or class was first declared, since only that lies in its namespace.
Dwarf_Die DeclarationOf(Dwarf_Die die) {
  for (int step = 0; step < kMaxDwarfDepth; ++step) {
    Dwarf_Attribute attribute;
    Dwarf_Attribute* link = dwarf_attr(&die, DW_AT_abstract_origin, &attribute);
    if (link == nullptr) link = dwarf_attr(&die, DW_AT_specification, &attribute);
    Dwarf_Die next;
    if (dwarf_formref_die(link, &next) == nullptr) break;
    die = next;
  }
  return die;
}

}  // namespace

std::string Demangle(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> readable(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return readable ? readable.get() : symbol;
}

// Clang writes no index of the units' addresses, so each unit is asked for its own.
DebugInfo::DebugInfo(Dwarf* dwarf) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die die;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
    AddRanges(&die, units_.size(), unit_ranges_);
    units_.push_back({die});
  }
  std::ranges::sort(unit_ranges_, {}, &Range::low);
}

void DebugInfo::AddRanges(Dwarf_Die* die, size_t index, std::vector<Range>& ranges) {
  Dwarf_Addr base = 0;
  Dwarf_Addr low = 0;
  Dwarf_Addr high = 0;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;) {
    // What the linker discarded is left at address 0.
    if (low != 0 && low < high) ranges.push_back({low, high, index});
  }
}

DebugInfo::Unit& DebugInfo::Walked(Unit& unit) {
  if (!std::exchange(unit.walked, true)) Walk(&unit.die, kNone, 0, unit);
  return unit;
}

void DebugInfo::Walk(Dwarf_Die* parent, size_t scope, int depth, Unit& unit) {
  Dwarf_Die die;
  if (depth > kMaxDwarfDepth || dwarf_child(parent, &die) != 0) return;
  const bool qualifies = IsNamedScope(dwarf_tag(parent));
  do {
    const int tag = dwarf_tag(&die);
    if (IsNamedScope(tag) || tag == DW_TAG_lexical_block) {
      if (qualifies) {
        parents_[die.addr] = *parent;
      } else if (const auto block = parents_.find(parent->addr); block != parents_.end()) {
        parents_[die.addr] = Dwarf_Die(block->second);
      }
    } else if (tag != DW_TAG_inlined_subroutine) {
      continue;
    }
    size_t inner = scope;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
      const size_t known = unit.ranges.size();
      AddRanges(&die, scopes_.size(), unit.ranges);
      if (unit.ranges.size() > known) {
        inner = scopes_.size();
        scopes_.push_back({die, tag == DW_TAG_subprogram ? kNone : scope});
      }
    }
    Walk(&die, inner, depth + 1, unit);
  } while (dwarf_siblingof(&die, &die) == 0);
}

std::string DebugInfo::NameOf(Dwarf_Die die, int depth) {
  // GCC gives no symbol to what is static or in an unnamed namespace.
  if (const char* symbol = TextOf(&die, DW_AT_linkage_name);
      symbol != nullptr && std::string_view(symbol).starts_with("_Z")) {
    return PlainFunctionName(Demangle(symbol));
  }
  die = DeclarationOf(die);
  const char* own = TextOf(&die, DW_AT_name);
  const bool is_namespace = dwarf_tag(&die) == DW_TAG_namespace;
  const std::string name = own != nullptr ? PlainFunctionName(own) : is_namespace ? "" : "{lambda}";
  // After link-time optimisation it may be declared in another unit.
  const auto unit = std::ranges::find(units_, die.cu, [](const Unit& one) { return one.die.cu; });
  if (unit != units_.end()) Walked(*unit);
  const auto parent = parents_.find(die.addr);
  const std::string outer =
      parent == parents_.end() || depth > kMaxDwarfDepth ? "" : NameOf(parent->second, depth + 1);
  return outer + (outer.empty() || name.empty() ? "" : "::") + name;
}

const std::string& DebugInfo::PathOf(const char* name, Unit& unit) {
  const auto [entry, added] = paths_.try_emplace(name);
  if (!added || name == nullptr) return entry->second;
  const char* directory = TextOf(&unit.die, DW_AT_comp_dir);
  std::string path = name;
  if (!path.starts_with('/') && directory != nullptr && directory[0] == '/') {
    path = std::string(directory) + "/" + path;
  }
  return entry->second = path.starts_with('/') ? AbsolutePath(path) : path;
}

std::vector<SourceFrame> DebugInfo::FramesAt(uint64_t address) {
  const auto after = std::ranges::upper_bound(unit_ranges_, address, {}, &Range::low);
  if (after == unit_ranges_.begin() || address >= std::prev(after)->high) return {};
  Unit& unit = Walked(units_[std::prev(after)->index]);
  if (const char* compiler = TextOf(&unit.die, DW_AT_producer)) compilers_.emplace(compiler);
  size_t scope = kNone;
  for (const Range& range : unit.ranges) {
    if (range.low <= address && address < range.high) scope = range.index;
  }
  int line = 0;
  Dwarf_Line* row = dwarf_getsrc_die(&unit.die, address);
  dwarf_lineno(row, &line);
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  // Assembly has lines but no functions.
  if (scope == kNone) return {{{.file = PathOf(file, unit)}, static_cast<uint32_t>(line)}};
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit.die, &files, nullptr);
  std::vector<SourceFrame> frames;
  for (; scope != kNone; scope = scopes_[scope].caller) {
    Dwarf_Die die = scopes_[scope].die;
    frames.push_back({{NameOf(die), PathOf(file, unit), "", NumberOf(&die, DW_AT_decl_line)},
                      static_cast<uint32_t>(line)});
    file = dwarf_filesrc(files, NumberOf(&die, DW_AT_call_file), nullptr, nullptr);
    line = static_cast<int>(NumberOf(&die, DW_AT_call_line));
  }
  return frames;
}

}  // namespace perfstream
