#include "formats/tools/gobench_names.h"

#include <algorithm>
#include <map>

#include "base/number.h"

namespace perfstream {
namespace {

constexpr int64_t kMaxProcessors = 512;

bool IsFunction(std::string_view name) { return name.find('/') == name.npos; }

}  // namespace

GoName SplitAtSuffix(std::string_view name) {
  const size_t dash = name.rfind('-');
  const int64_t count = dash == name.npos ? 1 : ParseInteger(name.substr(dash + 1)).value_or(1);
  if (count < 2 || count > kMaxProcessors || name[dash + 1] == '0') return {name};
  return {name.substr(0, dash), count};
}

void GoNames::Add(const std::string& name) {
  const auto [entry, added] = names_.insert(name);
  if (!added) return;
  if (!order_.empty() && IsFunction(*order_.back()) &&
      SplitAtSuffix(*order_.back()).benchmark != SplitAtSuffix(name).benchmark) {
    function_finished_ = true;
  }
  order_.push_back(&*entry);
  if (IsFunction(name)) function_suffixes_.insert(SplitAtSuffix(name).processors);
  counts_.reset();
}

bool GoNames::IsUndecided(std::string_view name) const {
  if (IsFunction(name) || SplitAtSuffix(name).processors == 1) return false;
  // With the counts 2 and 1, "a/b-2" is told from a name only by the "a/b" that may follow.
  return !function_finished_ || (function_suffixes_.contains(1) && function_suffixes_.size() > 1);
}

GoName GoNames::Split(std::string_view name) {
  const GoName split = SplitAtSuffix(name);
  if (IsFunction(name) || split.processors == 1 || empty()) return split;
  if (!counts_) counts_ = function_finished_ ? function_suffixes_ : FindCounts();
  const bool is_count = counts_->contains(split.processors) &&
                        (!counts_->contains(1) || names_.contains(split.benchmark));
  return is_count ? split : GoName{name};
}

std::set<int64_t> GoNames::FindCounts() {
  std::map<std::string_view, std::vector<int64_t>> suffixes;
  std::map<int64_t, size_t> repeats;  // how many names come again with this suffix
  size_t originals = 0;
  bool all_suffixed = true;
  for (const std::string* name : order_) {
    const GoName split = SplitAtSuffix(*name);
    all_suffixed = all_suffixed && split.processors > 1;
    suffixes[split.benchmark].push_back(split.processors);
    ++(split.processors > 1 && names_.contains(split.benchmark) ? repeats[split.processors]
                                                                : originals);
  }
  // A benchmark that fails or is killed has only the first of the counts.
  const std::vector<int64_t>& first = suffixes[SplitAtSuffix(*order_[0]).benchmark];
  const bool same_lists = std::ranges::all_of(suffixes, [&](const auto& entry) {
    return std::ranges::mismatch(entry.second, first).in1 == entry.second.end();
  });
  if (all_suffixed && same_lists) {
    guessed_ = first.size() > 1 && function_suffixes_.empty();
    return {first.begin(), first.end()};
  }
  std::set<int64_t> counts = {1};
  for (const auto& [count, names] : repeats) {
    if (2 * names > originals) counts.insert(count);
  }
  return counts;
}

}  // namespace perfstream
