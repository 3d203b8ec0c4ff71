// Tells the number of processors, which Go appends to a benchmark's name, from the name's own end.
//
// Go appends -N for N processors and nothing for one, so "Hash/SHA-256" alone can be either. The
// other names of the same `go test` settle it, because every benchmark is run with every count:
//
// - A function's name has no dash, so the suffixes of names without a slash are the counts.
// - Failing that, if all names come with the same list of suffixes, that list is the counts.
// - Otherwise one processor is among the counts, and N is too if most names come again with -N.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace perfstream {

struct GoName {
  std::string_view benchmark;
  int64_t processors = 1;
};

// Takes any -2 to -512 at the end for the processors.
GoName SplitAtSuffix(std::string_view name);

// The names of one `go test` of one package.
class GoNames {
 public:
  // Only for names that came with figures: a benchmark that fails at once has no suffix.
  void Add(const std::string& name);
  bool empty() const { return order_.empty(); }

  // Whether later names could change what Split says.
  bool IsUndecided(std::string_view name) const;
  GoName Split(std::string_view name);
  // Whether several counts were assumed, although they could as well be parts of names.
  bool guessed() const { return guessed_; }

 private:
  std::set<int64_t> FindCounts();

  std::set<std::string, std::less<>> names_;
  std::vector<const std::string*> order_;
  std::set<int64_t> function_suffixes_;
  bool function_finished_ = false;           // so that those are all the counts
  std::optional<std::set<int64_t>> counts_;  // empty until they are asked for after a new name
  bool guessed_ = false;
};

}  // namespace perfstream
