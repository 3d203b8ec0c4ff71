#include "sampler/address_space.h"

#include <cstring>

namespace perfstream {
namespace {

constexpr size_t kMaxUnwoundFrames = 512;
constexpr uint64_t kAddressBits = (uint64_t{1} << 48) - 1;  // ARM signs pointers in the others.

// A frame pointer points at its caller's, which the return address follows.
const UnwindRule kByFramePointer = {UnwindRule::kFromFp, 16, -8, -16};
#if defined(__aarch64__)
const UnwindRule kOnEntry = {UnwindRule::kFromSp, 0};
#else
const UnwindRule kOnEntry = {UnwindRule::kFromSp, 8, -8};
#endif

}  // namespace

void AddressSpace::Map(uint64_t start, uint64_t size, CodePlace place) {
  mappings_.erase(mappings_.lower_bound(start), mappings_.lower_bound(start + size));
  mappings_[start] = {size, place};
}

CodePlace AddressSpace::Find(uint64_t address) const {
  const auto after = mappings_.upper_bound(address);
  if (after == mappings_.begin()) return {};
  const auto& [start, mapping] = *std::prev(after);
  if (address - start >= mapping.size) return {};
  return {mapping.place.binary, mapping.place.offset + address - start};
}

Unwound AddressSpace::Unwind(recorder::Registers registers, std::string_view stack) const {
  const uint64_t bottom = registers.sp;
  const auto word = [&](uint64_t address) {
    uint64_t value = 0;
    if (stack.size() >= sizeof value && address - bottom <= stack.size() - sizeof value) {
      std::memcpy(&value, stack.data() + (address - bottom), sizeof value);
    }
    return value;
  };
  const auto is_code = [&](uint64_t address) { return Find(address & kAddressBits).binary; };
  // A sleeping thread's frame pointer is unknown, but its frame has a telling shape.
  const auto find_frame = [&](uint64_t address) -> uint64_t {
    for (; address - bottom < stack.size(); address += 8) {
      const uint64_t above = word(address) - address;
      if (above > 8 && above < recorder::kStackBytes && is_code(word(address + 8))) return address;
    }
    return 0;
  };

  Unwound unwound;
  for (bool leaf = true; unwound.places.size() < kMaxUnwoundFrames; leaf = false) {
    // A return address may already belong to the next line, or the next function.
    const CodePlace place = Find(leaf ? registers.pc : registers.pc - 1);
    if (place.binary == nullptr) break;
    unwound.places.push_back(place);
    const UnwindRule* rule = &place.binary->RuleAt(place.offset);
    unwound.whole = rule->kind == UnwindRule::kOutermost;
    if (unwound.whole) break;
    // Stubs, generated code and the vDSO have no rule that we can follow.
    if (rule->kind == UnwindRule::kUnknown) {
      const uint64_t caller = kOnEntry.saved_return ? word(registers.sp) : registers.link;
      rule = leaf && is_code(caller) ? &kOnEntry : &kByFramePointer;
    } else if (rule->kind == UnwindRule::kFromFp && registers.fp == 0) {
      registers.fp = find_frame(registers.sp);
    }
    const uint64_t base =
        (rule->kind == UnwindRule::kFromSp ? registers.sp : registers.fp) + rule->base;
    if (base < registers.sp || (base == registers.sp && !leaf)) break;
    registers = {.pc = (rule->saved_return ? word(base + *rule->saved_return) : registers.link) &
                       kAddressBits,
                 .sp = base,
                 .fp = rule->saved_fp && base + *rule->saved_fp >= bottom
                           ? word(base + *rule->saved_fp)
                           : registers.fp};
  }
  return unwound;
}

}  // namespace perfstream
