#include "sampler/binary.h"

#include <dwarf.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "profile/function_name.h"

namespace perfstream {
namespace {

// DWARF's numbers for the registers.
#if defined(__aarch64__)
constexpr int kDwarfFp = 29;
constexpr int kDwarfSp = 31;
#else
constexpr int kDwarfFp = 6;
constexpr int kDwarfSp = 7;
#endif

constexpr Dwfl_Callbacks kFindFiles = {.find_elf = dwfl_build_id_find_elf,
                                       .find_debuginfo = dwfl_standard_find_debuginfo,
                                       .section_address = dwfl_offline_section_address};

// Sets `saved` if the register is on the stack. False if its value is lost.
bool FindRegister(Dwarf_Frame* frame, int number, std::optional<int64_t>& saved) {
  std::array<Dwarf_Op, 3> room = {};
  Dwarf_Op* steps = nullptr;
  size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &steps, &count) != 0) return false;
  if (count == 0) return steps == nullptr;
  if (count > 2 || steps[0].atom != DW_OP_call_frame_cfa) return false;
  saved = count == 1 ? 0 : static_cast<int64_t>(steps[1].number);
  return true;
}

// Nothing if the table does not cover the address.
std::optional<UnwindRule> RuleIn(Dwarf_CFI* table, uint64_t address) {
  Dwarf_Frame* frame = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, std::free);
  Dwarf_Op* base = nullptr;
  size_t steps = 0;
  if (dwarf_frame_cfa(frame, &base, &steps) != 0 || steps != 1 || base->atom != DW_OP_bregx ||
      (base->number != kDwarfSp && base->number != kDwarfFp)) {
    return UnwindRule();
  }
  UnwindRule rule = {base->number == kDwarfSp ? UnwindRule::kFromSp : UnwindRule::kFromFp,
                     static_cast<int64_t>(base->number2)};
  FindRegister(frame, kDwarfFp, rule.saved_fp);
  if (!FindRegister(frame, dwarf_frame_info(frame, nullptr, nullptr, nullptr), rule.saved_return)) {
    rule.kind = UnwindRule::kOutermost;
  }
  return rule;
}

}  // namespace

Binary::Binary(std::string name, const std::string& path)
    : name_(std::move(name)), session_(dwfl_begin(&kFindFiles), dwfl_end) {
  if (path.empty()) return;
  module_ = dwfl_report_elf(session_.get(), name_.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  GElf_Addr bias = 0;
  Elf* elf = module_ == nullptr ? nullptr : dwfl_module_getelf(module_, &bias);
  GElf_Phdr segment;
  for (int i = 0; elf != nullptr && gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    segment.p_vaddr += bias;
    if (segment.p_type == PT_LOAD) segments_.push_back(segment);
  }
  if (elf == nullptr) module_ = nullptr;
  // The system's own source is never blamed, and unpacking its debug information takes long.
  if (module_ == nullptr || (IsSystemPath(name_) && !name_.starts_with("/usr/local/"))) return;
  if (Dwarf* dwarf = dwfl_module_getdwarf(module_, &debug_bias_)) debug_info_.emplace(dwarf);
}

uint64_t Binary::AddressOf(uint64_t offset) const {
  for (const GElf_Phdr& segment : segments_) {
    if (offset - segment.p_offset < segment.p_filesz) {
      return offset - segment.p_offset + segment.p_vaddr;
    }
  }
  return 0;
}

const UnwindRule& Binary::RuleAt(uint64_t offset) {
  const auto [entry, added] = rules_.try_emplace(offset);
  if (!added || module_ == nullptr) return entry->second;
  Dwarf_Addr bias = 0;
  Dwarf_CFI* table = dwfl_module_eh_cfi(module_, &bias);
  std::optional<UnwindRule> rule = RuleIn(table, AddressOf(offset) - bias);
  if (!rule && debug_info_) {
    table = dwfl_module_dwarf_cfi(module_, &bias);
    rule = RuleIn(table, AddressOf(offset) - bias);
  }
  return entry->second = rule.value_or(UnwindRule());
}

std::string Binary::SymbolAt(uint64_t address) {
  if (!symbols_) {
    symbols_.emplace();
    const int count = module_ == nullptr ? 0 : dwfl_module_getsymtab(module_);
    for (int i = 0; i < count; ++i) {
      GElf_Sym symbol;
      GElf_Addr start = 0;
      const char* name =
          dwfl_module_getsym_info(module_, i, &symbol, &start, nullptr, nullptr, nullptr);
      if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
        symbols_->push_back({start, symbol.st_size, name});
      }
    }
    // Of several names for one function, the shortest is usually the public one, and comes last.
    std::ranges::sort(*symbols_, [](const Symbol& a, const Symbol& b) {
      return a.start != b.start ? a.start < b.start : std::strlen(a.name) > std::strlen(b.name);
    });
  }
  const auto after = std::ranges::upper_bound(*symbols_, address, {}, &Symbol::start);
  if (after == symbols_->begin() || address - std::prev(after)->start >= std::prev(after)->size) {
    return ModuleFrameName(name_);
  }
  const std::string name = Demangle(std::prev(after)->name);
  return IsSystemPath(name_) ? std::string(PublicLibraryName(name)) : name;
}

const std::vector<SourceFrame>& Binary::FramesAt(uint64_t offset) {
  std::vector<SourceFrame>& frames = frames_[offset];
  if (!frames.empty()) return frames;
  const uint64_t address = AddressOf(offset);
  if (debug_info_) frames = debug_info_->FramesAt(address - debug_bias_);
  if (frames.empty()) frames.emplace_back();
  if (frames.back().function.name.empty()) frames.back().function.name = SymbolAt(address);
  for (SourceFrame& frame : frames) frame.function.module = name_;
  return frames;
}

void Binary::AddFacts(ProfileFacts& facts) const {
  if (debug_info_) {
    facts.compilers.insert(debug_info_->compilers().begin(), debug_info_->compilers().end());
  }
  const unsigned char* bits = nullptr;
  GElf_Addr where = 0;
  const int size = module_ == nullptr ? 0 : dwfl_module_build_id(module_, &bits, &where);
  if (size <= 0 || !IsSystemPath(name_)) return;
  std::string id;
  for (int i = 0; i < size; ++i) id += fmt::format("{:02x}", bits[i]);
  facts.libraries[name_.substr(name_.rfind('/') + 1)] = id;
}

}  // namespace perfstream
