// A program or library that samples fell in. Addresses are offsets into its file.
#pragma once

#include <elfutils/libdwfl.h>

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sampler/debug_info.h"

namespace perfstream {

// How to get from a frame to its caller's. The base is the stack pointer as the caller had it.
struct UnwindRule {
  enum Kind { kUnknown, kFromSp, kFromFp, kOutermost } kind = kUnknown;
  int64_t base = 0;
  // From the base. Without one, the value is still in its register.
  std::optional<int64_t> saved_return;
  std::optional<int64_t> saved_fp;
};

class Binary {
 public:
  // `name` is what the command mapped, and `path` is where we can read it, if anywhere.
  Binary(std::string name, const std::string& path);

  const UnwindRule& RuleAt(uint64_t offset);
  // Innermost first, and never none.
  const std::vector<SourceFrame>& FramesAt(uint64_t offset);
  void AddFacts(ProfileFacts& facts) const;

 private:
  struct Symbol {
    uint64_t start;
    uint64_t size;
    const char* name;
  };

  uint64_t AddressOf(uint64_t offset) const;
  std::string SymbolAt(uint64_t address);

  std::string name_;
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_;
  Dwfl_Module* module_ = nullptr;
  std::vector<GElf_Phdr> segments_;
  std::optional<std::vector<Symbol>> symbols_;  // by address
  std::optional<DebugInfo> debug_info_;
  Dwarf_Addr debug_bias_ = 0;
  std::unordered_map<uint64_t, UnwindRule> rules_;
  std::unordered_map<uint64_t, std::vector<SourceFrame>> frames_;
};

}  // namespace perfstream
