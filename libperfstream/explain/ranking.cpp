#include "explain/ranking.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "explain/growth.h"

namespace perfstream {
namespace {

constexpr double kErrorsToBeSure = 4;
constexpr double kErrorsToRank = 2;
constexpr double kLeastShareOfTotal = 0.01;
constexpr double kLeastShareListed = 0.002;
// A wrong accusation is worse than none, so a small cause beside a large one goes without blame.
constexpr double kLeastShareOfLargest = 0.3;
constexpr double kMostOfIt = 0.6;
constexpr size_t kCausesThatGrew = 15;
constexpr size_t kCausesThatShrank = 5;
constexpr size_t kDiffLinesOfEachSide = 4;
constexpr size_t kDiffColumns = 160;

// The key with the largest value, if that is above `least`.
template <typename Key>
std::optional<Key> LargestOf(const std::map<Key, double>& changes, double least) {
  const auto largest = std::ranges::max_element(changes, {}, [](auto& one) { return one.second; });
  if (largest == changes.end() || largest->second <= least) return std::nullopt;
  return largest->first;
}

// The lines of a hunk around `line`, without the indentation that they share beyond the first
// level.
std::vector<std::string> DiffLines(const Hunk& hunk, uint32_t line) {
  const size_t offset = hunk.sides[kAfter].Holds(line) ? line - hunk.sides[kAfter].first : 0;
  std::vector<std::string> lines;
  for (const size_t side : {kBefore, kAfter}) {
    const std::vector<std::string>& text = hunk.sides[side].text;
    const size_t end = std::min(std::max(offset + 2, kDiffLinesOfEachSide), text.size());
    for (size_t i = end - std::min(end, kDiffLinesOfEachSide); i < end; ++i) {
      if (Trim(text[i]).empty()) continue;
      lines.push_back((side == kAfter ? "+" : "-") + Abbreviate(ValidUtf8(text[i]), kDiffColumns));
    }
  }
  return lines;
}

class Ranker {
 public:
  Ranker(const Sources& sources, bool known_slower)
      : sources_(sources),
        accounts_(sources),
        meter_(sources, accounts_),
        known_slower_(known_slower) {}

  void Rank(Explanation& explanation) {
    explanation.baseline = accounts_.total.MeanOf(kBefore);
    explanation.value = accounts_.total.MeanOf(kAfter);
    least_ = kLeastShareOfTotal * explanation.baseline;
    std::vector<Suspect> suspects = Suspects();
    for (Suspect& suspect : suspects) {
      if (suspect.growth.change > 0 && suspect.significant) Accuse(suspect);
    }
    std::ranges::stable_sort(suspects, std::greater(), [](const Suspect& one) {
      return std::tuple(one.hunk != nullptr, one.edited, one.score);
    });
    for (const Suspect& suspect : suspects) {
      if (suspect.growth.change <= 0 || explanation.causes.size() == kCausesThatGrew) continue;
      explanation.causes.push_back(CauseOf(suspect));
      if (explanation.causes.size() == 1 && suspect.significant && !suspect.hunk) {
        NoteEditedCaller(suspect, explanation);
      }
    }
    std::ranges::stable_sort(suspects, {}, [](const Suspect& one) { return one.growth.change; });
    size_t shrank = 0;
    for (const Suspect& suspect : suspects) {
      if (suspect.growth.change < 0 && suspect.significant && ++shrank <= kCausesThatShrank) {
        explanation.causes.push_back(CauseOf(suspect));
      }
    }
  }

 private:
  struct Suspect {
    const std::string* function;
    const Account* account;
    CostGrowth growth;
    bool significant;
    double score;
    const Hunk* hunk = nullptr;  // that is to blame
    const SourcePlace* place = nullptr;
    bool edited = false;  // Too little to blame it for, but enough to look there first.
  };

  bool IsSure(double change, double error) const {
    return change > kErrorsToBeSure * error && change >= least_;
  }

  const SourcePlace& PlaceOf(const Charge& charge, size_t depth) const {
    return sources_.At(charge.side, charge.sample->stack[depth]);
  }

  std::vector<Suspect> Suspects() {
    std::vector<Suspect> suspects;
    for (const auto& [function, account] : accounts_.by_function) {
      CostGrowth growth = meter_.Of(account.all);
      growth.change += account.passed;
      growth.own_change += account.passed;
      const bool significant = IsSure(std::abs(growth.change), growth.error);
      if (std::abs(growth.change) < kLeastShareListed * accounts_.total.MeanOf(kBefore)) continue;
      // A small cost stands out on its own new lines sooner than in the whole function.
      const CostGrowth on_lines = meter_.Of(account.on_changed_lines);
      const double on_lines_score =
          std::min(on_lines.change - kErrorsToRank * on_lines.error, growth.change);
      const double score = growth.change - kErrorsToRank * growth.error;
      suspects.push_back({&function, &account, growth, significant,
                          on_lines_score > 0 ? std::max(score, on_lines_score) : score});
      // What has no function, such as the kernel's time, may be any cause's.
      if (growth.change <= 0 || !significant || function.starts_with('[')) continue;
      largest_ = std::max(largest_, growth.change);
      all_growth_ += growth.change;
    }
    return suspects;
  }

  // The line that gained the most, or lost the most.
  const SourcePlace* MainPlace(const Suspect& suspect, bool only_changed) const {
    std::map<std::pair<std::string_view, uint32_t>, double> changes;
    std::map<std::pair<std::string_view, uint32_t>, const SourcePlace*> places;
    for (const Charge& charge : suspect.account->charges) {
      const SourcePlace& place = PlaceOf(charge, charge.depth);
      if (only_changed && (!place.hunk || charge.side == kBefore)) continue;
      changes[{place.file, place.line}] +=
          suspect.growth.change > 0 ? charge.change : -charge.change;
      places[{place.file, place.line}] = &place;
    }
    const auto line = LargestOf(changes, -HUGE_VAL);
    return line ? places[*line] : suspect.account->extra_call;
  }

  void Accuse(Suspect& suspect) const {
    const CostGrowth& growth = suspect.growth;
    if (growth.change < kLeastShareOfLargest * largest_) return;
    if (!IsSure(growth.own_change, growth.error)) return;
    const Hunk* edit = sources_.EditIn(*suspect.function);
    suspect.edited = edit != nullptr;
    // Work that only moved from one changed line to another is no slowdown.
    const CostGrowth net = meter_.Of(accounts_.on_changed_lines);
    const CostGrowth on_lines = meter_.Of(suspect.account->on_changed_lines);
    if (on_lines.own_change > growth.own_change / 2 && net.own_change > on_lines.own_change / 4) {
      suspect.place = MainPlace(suspect, true);
      suspect.hunk = suspect.place ? suspect.place->hunk : nullptr;
    }
    // An edit may make the function's other lines run more often.
    const bool slower = known_slower_ || meter_.Of(accounts_.total).change > growth.change / 2;
    if (!suspect.hunk && slower && growth.change >= kMostOfIt * all_growth_) {
      suspect.hunk = edit;
    }
  }

  // Follows the growth down through the project's code, as far as the first function outside it.
  std::string SpentIn(const Suspect& suspect) const {
    if (suspect.account->passed > suspect.growth.change / 2) return suspect.account->extra_callee;
    std::vector<Charge> charges = suspect.account->charges;
    std::string name;
    while (true) {
      std::erase_if(charges, [](Charge& charge) { return charge.depth-- == 0; });
      std::map<std::string_view, double> changes;
      for (const Charge& charge : charges)
        changes[PlaceOf(charge, charge.depth).function] += charge.change;
      const auto callee = LargestOf(changes, kMostOfIt * suspect.growth.change);
      if (!callee) return name;
      name = *callee;
      std::erase_if(charges, [&](const Charge& charge) {
        return PlaceOf(charge, charge.depth).function != name;
      });
      if (!PlaceOf(charges[0], charges[0].depth).own) return name;
    }
  }

  Cause CauseOf(const Suspect& suspect) const {
    Cause cause{.function = *suspect.function,
                .change = suspect.growth.change,
                .significant = suspect.significant,
                .blamed = suspect.hunk != nullptr};
    const SourcePlace* place = suspect.place;
    if (!place && suspect.account->passed > std::abs(cause.change) / 2)
      place = suspect.account->extra_call;
    if (!place) place = MainPlace(suspect, false);
    if (place) {
      cause.file = place->file;
      cause.line = place->line;
      cause.in_project = place->own && !place->file.empty() && !place->file.starts_with('/');
    }
    if (suspect.hunk) {
      if (!suspect.hunk->sides[kAfter].Holds(cause.line))
        cause.line = suspect.hunk->sides[kAfter].first;
      cause.diff = DiffLines(*suspect.hunk, cause.line);
    }
    if (cause.change > 0 && cause.significant) cause.spent_in = SpentIn(suspect);
    if (cause.spent_in == cause.function) cause.spent_in.clear();
    return cause;
  }

  // It may be calling the function more often, but samples cannot tell.
  void NoteEditedCaller(const Suspect& suspect, Explanation& explanation) const {
    std::map<std::string, double> changes;
    std::map<std::string, bool> edited;
    for (const Charge& charge : suspect.account->charges) {
      for (size_t depth = charge.depth + 1; depth < charge.sample->stack.size(); ++depth) {
        const SourcePlace& caller = PlaceOf(charge, depth);
        const auto [known, added] = edited.try_emplace(caller.function);
        if (added) known->second = caller.own && sources_.EditIn(caller.function);
        if (!known->second || caller.function == *suspect.function) continue;
        changes[caller.function] += charge.change;
        break;
      }
    }
    if (const auto caller = LargestOf(changes, kMostOfIt * suspect.growth.change)) {
      explanation.notes.push_back(
          fmt::format("{} runs under {}, which this change edits", *suspect.function, *caller));
    }
  }

  const Sources& sources_;
  const Accounts accounts_;
  const GrowthMeter meter_;
  bool known_slower_;
  double least_ = 0;
  double largest_ = 0;
  double all_growth_ = 0;
};

}  // namespace

void RankCauses(const Sources& sources, bool known_slower, Explanation& explanation) {
  Ranker(sources, known_slower).Rank(explanation);
}

}  // namespace perfstream
