#include "trace/links.h"

#include <algorithm>
#include <unordered_set>

namespace perfstream {
namespace {

struct Entry {
  uint64_t key;
  uint64_t position;
  size_t match;
  auto operator<=>(const Entry&) const = default;
};

bool ShareAProcess(const Matches& earlier, const Matches& later) {
  std::unordered_set<int64_t> pids;
  for (const Matches::Match& match : earlier.all) pids.insert(match.pid);
  return std::any_of(later.all.begin(), later.all.end(),
                     [&](const Matches::Match& match) { return pids.contains(match.pid); });
}

// By key, and then in the trace's order.
std::vector<Entry> Sorted(const Matches& matches, const KeyColumn& column, bool per_process) {
  std::vector<Entry> entries;
  entries.reserve(matches.all.size());
  for (size_t i = 0; i < matches.all.size(); ++i) {
    for (const uint64_t key : column.Of(i)) {
      entries.push_back(
          {MixKey(key, per_process ? matches.all[i].pid : 0), matches.all[i].position, i});
    }
  }
  if (!std::is_sorted(entries.begin(), entries.end())) std::sort(entries.begin(), entries.end());
  return entries;
}

// Of the candidates that an array's elements give, the nearest wins.
void Offer(size_t& target, size_t candidate, bool backwards) {
  if (target == kNoMatch || (backwards ? candidate > target : candidate < target)) {
    target = candidate;
  }
}

void LinkNearest(const std::vector<Entry>& from, const std::vector<Entry>& to, bool backwards,
                 Links& links) {
  auto next = to.begin();
  for (const Entry& entry : from) {
    // An event that matches both steps is neither before nor after itself.
    const Entry bound{entry.key, entry.position + (backwards ? 0 : 1), 0};
    while (next != to.end() && *next < bound) ++next;
    if (next == (backwards ? to.begin() : to.end())) continue;
    const Entry& found = backwards ? next[-1] : *next;
    if (found.key == entry.key) Offer(links.targets[entry.match], found.match, backwards);
  }
}

// Each event of `to` answers the oldest unanswered one of its key, and is ignored if there is none.
void LinkInOrder(const std::vector<Entry>& from, const std::vector<Entry>& to, Links& links) {
  auto next = to.begin();
  const Entry* unanswered = nullptr;
  for (const Entry& entry : from) {
    while (next != to.end() && *next < Entry{entry.key, entry.position, 0}) ++next;
    if (next != to.end() && next->key == entry.key) {
      Offer(links.targets[entry.match], (next++)->match, false);
      continue;
    }
    const bool overtaken =
        next != to.begin() && next[-1].key == entry.key && next[-1].position > entry.position;
    const bool second = unanswered != nullptr && unanswered->key == entry.key;
    links.out_of_step = links.out_of_step || overtaken || second;
    unanswered = &entry;
  }
}

}  // namespace

Links Link(const Matches& earlier, const Matches& later, ChainStep::Pick pick, bool per_process) {
  per_process = per_process && ShareAProcess(earlier, later);
  const std::vector<Entry> from = Sorted(earlier, earlier.keys_onwards, per_process);
  const std::vector<Entry> to = Sorted(later, later.keys, per_process);
  Links links{std::vector<size_t>(earlier.all.size(), kNoMatch)};
  if (pick == ChainStep::Pick::kInOrder) {
    LinkInOrder(from, to, links);
  } else {
    LinkNearest(from, to, pick == ChainStep::Pick::kPrevious, links);
  }
  return links;
}

}  // namespace perfstream
