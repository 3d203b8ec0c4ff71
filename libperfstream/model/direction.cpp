// The half of units.h that says which way is better.
//
// A wrong direction turns a regression into an improvement, so whatever is not certain is flagged
// as a guess. A unit counts for more than a name, since names hold words for many reasons: a
// benchmark of error handling in ops/s is still a throughput. No list of words is complete, which
// is why an unknown word gives a guess and never a silent default.

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

// Things of which fewer are better, however they are counted.
constexpr std::string_view kBadThings =
    "error err failure fail failed fault exception timeout retry retries retransmit retransmission "
    "drop dropped loss lost miss misses missed alloc allocation allocated malloc gc collection "
    "stall stalled jank janky crash crashes reject rejected abort aborted conflict eviction leak "
    "leaked deadlock switch switches migration wakeup";
// Things of which more in a second is more work done.
constexpr std::string_view kWorkDone =
    "op operation iter iteration it item frame fps hz pix pixel px elem element req request "
    "response b byte bit flop query queries transaction tx txn msg message event line row record "
    "token tok packet pkt call run sample image img file doc document key insert read write lookup "
    "hash hashes job task char word node hit connection conn triangle vertex vertices point cell "
    "step batch batches block entry entries";
constexpr std::string_view kHigherWords =
    "fps framerate throughput bandwidth speedup speed score qps rps tps iops flops gflops";
constexpr std::string_view kLowerWords =
    "time latency duration delay jitter overhead memory rss heap size cycles instructions";

bool IsAmong(std::string_view word, std::string_view list) {
  const std::string lower = Lower(word);
  if (lower.empty() || lower.find(' ') != lower.npos) return false;
  // Readers ask for every result, so the list is searched in place and not split.
  for (size_t at = list.find(lower); at != list.npos; at = list.find(lower, at + 1)) {
    const size_t end = at + lower.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool IsNounAmong(std::string_view word, std::string_view list) {
  return IsAmong(word, list) ||
         (Lower(word).ends_with('s') && IsAmong(word.substr(0, word.size() - 1), list));
}

// "frameTime_ms" gives frame, time, ms.
std::vector<std::string> WordsOfName(std::string_view name) {
  std::string spaced;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool hump =
        i > 1 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 2] >= 'a';
    if (hump) spaced += ' ';
    if (name[i] == '/') {
      spaced += " per ";
    } else {
      spaced += std::string_view("_-.:()[]").find(name[i]) == name.npos ? name[i] : ' ';
    }
  }
  const std::vector<std::string_view> words = Words(spaced);
  return {words.begin(), words.end()};
}

bool NamesAny(std::string_view name, std::string_view list) {
  return std::ranges::any_of(WordsOfName(name),
                             [&](const std::string& word) { return IsNounAmong(word, list); });
}

// The last word that tells decides: a frame_rate_error is an error.
std::optional<Better> DirectionInName(std::string_view name) {
  std::optional<Better> better;
  std::string before;
  for (const std::string& word : WordsOfName(name)) {
    if (IsAmong(word, kHigherWords) || (IsAmong(word, "rate") && IsAmong(before, "frame hit"))) {
      better = Better::kHigher;
    } else if (IsAmong(word, kLowerWords) || IsNounAmong(word, kBadThings)) {
      better = Better::kLower;
    }
    before = word;
  }
  return better;
}

// As "http errors", "failed requests" and "alloc rate" do, but not "error handling".
bool CountsBadThings(std::string_view name) {
  const std::vector<std::string> words = WordsOfName(name);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string word = Lower(words[i]);
    const bool counted = word.ends_with('s') || word.ends_with("ed") || words.size() == 1 ||
                         (i + 1 < words.size() && IsAmong(words[i + 1], "rate count per"));
    if (counted && IsNounAmong(word, kBadThings)) return true;
  }
  return false;
}

// What a rate counts in each second, or nothing if the unit is no rate.
std::optional<std::string> CountedBy(const std::string& base) {
  if (base == "fps" || base == "Hz") return base;
  return base.ends_with("/s") ? std::optional(base.substr(0, base.size() - 2)) : std::nullopt;
}

}  // namespace

std::string UnitInName(std::string_view name) {
  const std::vector<std::string> words = WordsOfName(name);
  const size_t count = words.size();
  if (count == 0) return "";
  const std::string& last = words.back();
  if (count > 1 && Lower(words[count - 2]) == "per") {
    const std::string top = count > 2 ? words[count - 3] : "1";
    const std::string unit =
        (top == "bytes" ? "B" : top) + "/" + (IsAmong(last, "second sec") ? "s" : last);
    return NaturalDirection(unit) ? unit : "";
  }
  if (IsAmong(last, "ns us ms s fps")) return Lower(last);
  if (IsAmong(last, "sec secs seconds")) return "s";
  if (IsAmong(last, "bytes")) return "B";
  const bool sized = last.size() > 1 && last.ends_with('B') && NaturalDirection(last);
  return sized ? last : "";
}

bool IsTimeOrRate(std::string_view unit) {
  const std::string base = ToBaseUnit(unit).name;
  return base == "s" || base.starts_with("s/") || CountedBy(base);
}

std::optional<Better> NaturalDirection(std::string_view unit) {
  const std::string base = ToBaseUnit(unit).name;
  if (base == "s" || base.starts_with("s/")) return Better::kLower;
  if (const std::optional<std::string> counted = CountedBy(base)) {
    return NamesAny(*counted, kBadThings) ? Better::kLower : Better::kHigher;
  }
  if (base == "B" || base.starts_with("B/")) return Better::kLower;
  return std::nullopt;
}

InferredDirection DirectionOf(std::string_view name, std::string_view unit) {
  const std::optional<Better> natural = NaturalDirection(unit);
  if (!natural) {
    std::optional<Better> named = DirectionInName(name);
    if (!named) named = DirectionInName(unit);
    return {named.value_or(Better::kLower), !named};
  }
  const std::string base = ToBaseUnit(unit).name;
  if (natural == Better::kLower) {
    return {Better::kLower, base == "B" && NamesAny(name, "free available avail saved")};
  }
  const std::string counted = CountedBy(base).value_or("");
  // In "1/s" only the name says what is counted.
  const bool unnamed = counted.empty() || IsAmong(counted, "1 # n count counts");
  if (CountsBadThings(name)) return {unnamed ? Better::kLower : Better::kHigher, !unnamed};
  const bool prefixed = counted.size() > 2 && IsAmong(counted.substr(0, 1), "k m g t");
  const bool known = NamesAny(unnamed ? name : counted, kWorkDone) ||
                     NamesAny(name, kHigherWords) ||
                     (prefixed && NamesAny(counted.substr(1), kWorkDone));
  return {Better::kHigher, !known};
}

Metric MakeMetric(std::string name, std::string unit, std::vector<double> samples) {
  // Row after row has the same unit.
  thread_local std::string latest;
  thread_local Better better = Better::kLower;
  if (unit != latest) better = NaturalDirection(latest = unit).value_or(Better::kLower);
  return {std::move(name), std::move(unit), better, std::move(samples)};
}

}  // namespace perfstream
