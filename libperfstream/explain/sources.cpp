#include "explain/sources.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace perfstream {
namespace {

using Renames = std::map<std::string, std::string>;

std::string_view WithoutDots(std::string_view path) {
  while (Consume(path, "./") || Consume(path, "../")) continue;
  return path;
}

// A profile from elsewhere has its own idea of where the project is. It is the folder under which
// the most of its files are ours.
std::string RootOf(const Profile& profile, const std::set<std::string, std::less<>>& ours) {
  std::set<std::string_view> files;
  for (const ProfileFunction& function : profile.functions) {
    if (!IsSystemPath(function.file) && !IsSystemPath(function.module)) {
      files.insert(WithoutDots(function.file));
    }
  }
  std::map<std::string_view, size_t> votes = {{"", 0}};
  for (const std::string_view file : files) {
    for (size_t at = 0; at < file.size(); ++at) {
      if ((at == 0 || file[at - 1] == '/') && ours.contains(file.substr(at)))
        ++votes[file.substr(0, at)];
    }
  }
  if (votes[""] > 0) return "";
  return std::string(
      std::ranges::max_element(votes, {}, [](auto& one) { return one.second; })->first);
}

// Words, and single marks.
std::vector<std::string_view> Tokens(std::string_view line) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string_view> tokens;
  while (!(line = Trim(line)).empty()) {
    const size_t size = std::max<size_t>(std::ranges::find_if_not(line, in_word) - line.begin(), 1);
    tokens.push_back(line.substr(0, size));
    line.remove_prefix(size);
  }
  return tokens;
}

// The words that a hunk replaces, if that is all it does.
std::optional<Renames> ReplacedWords(const Hunk& hunk) {
  const std::string before = Join(hunk.sides[kBefore].text, "\n");
  const std::string after = Join(hunk.sides[kAfter].text, "\n");
  const std::vector<std::string_view> old = Tokens(before);
  const std::vector<std::string_view> now = Tokens(after);
  if (old.size() != now.size()) return std::nullopt;
  Renames words;
  for (size_t i = 0; i < old.size(); ++i) {
    if (old[i] != now[i] && words.emplace(old[i], now[i]).first->second != now[i])
      return std::nullopt;
  }
  return words;
}

// "parse" of "json::Reader::parse".
size_t StartOfLastWord(const std::string& name) { return name.find_last_of(":.") + 1; }

bool IsCode(std::string_view line) {
  line = Trim(line);
  return !line.empty() && line != "*" &&
         std::ranges::none_of(std::array{"//", "/*", "* ", "*/", "# "},
                              [&](const char* start) { return line.starts_with(start); });
}

}  // namespace

Sources::Sources(const Profile& before, const Profile& after, Diff* diff)
    : profiles_{&before, &after} {
  for (const size_t side : {kBefore, kAfter}) Place(side, diff);
  CancelRenames();
  for (const size_t side : {kBefore, kAfter}) FindHunks(side, Names(1 - side));
}

void Sources::Place(size_t side, Diff* diff) {
  const std::string root = diff ? RootOf(profile(side), diff->files(side)) : "";
  for (const auto [index, line] : profile(side).frames) {
    const ProfileFunction& function = profile(side).functions[index];
    SourcePlace& place = places_.at(side).emplace_back(
        SourcePlace{function.name, function.file, line, function.start_line});
    std::string_view file = WithoutDots(function.file);
    if (IsSystemPath(function.module) || function.name.starts_with('[')) continue;
    if (file.empty()) {
      place.own = !function.module.empty() && !function.module.starts_with('/');
    } else if (!diff) {
      place.own = !IsSystemPath(file) && file.find(':') == file.npos;
    } else if (Consume(file, root) && diff->files(side).contains(file)) {
      place.own = true;
      place.file = diff->NameAfter(side, std::string(file));
      const Hunks* hunks = all_hunks_[place.file] = &diff->HunksOf(place.file);
      hunks_.try_emplace(place.file, *hunks);
    }
  }
}

std::set<std::string> Sources::Names(size_t side) const {
  std::set<std::string> names;
  for (const SourcePlace& place : places_.at(side)) names.insert(place.function);
  return names;
}

// Otherwise each line that calls a renamed function would take all the time beneath it.
void Sources::CancelRenames() {
  Renames renames;
  std::set<std::string> seen = Names(kAfter);
  for (const SourcePlace& place : places_[kBefore]) {
    if (!hunks_.contains(place.file) || !seen.insert(place.function).second) continue;
    for (const Hunk& hunk : hunks_[place.file]) {
      if (!hunk.sides[kBefore].Holds(place.start_line)) continue;
      const Renames words = ReplacedWords(hunk).value_or(Renames());
      const auto own = words.find(place.function.substr(StartOfLastWord(place.function)));
      if (own != words.end()) renames.insert(*own);
    }
  }
  for (SourcePlace& place : places_[kBefore]) {
    const size_t start = StartOfLastWord(place.function);
    const auto renamed = place.own ? renames.find(place.function.substr(start)) : renames.end();
    if (renamed != renames.end())
      place.function = place.function.substr(0, start) + renamed->second;
  }
  for (auto& [file, hunks] : hunks_) {
    std::erase_if(hunks, [&](const Hunk& hunk) {
      const std::optional<Renames> words = ReplacedWords(hunk);
      return words && std::ranges::includes(renames, *words);
    });
  }
}

void Sources::FindHunks(size_t side, const std::set<std::string>& names_on_other_side) {
  for (SourcePlace& place : places_.at(side)) {
    const auto hunks = place.own ? hunks_.find(place.file) : hunks_.end();
    if (hunks == hunks_.end()) continue;
    for (const Hunk& hunk : hunks->second) {
      if (hunk.sides[side].Holds(place.line)) place.hunk = &hunk;
      if (hunk.sides[side].Holds(place.start_line)) {
        place.one_sided = !names_on_other_side.contains(place.function);
      }
    }
    if (side == kAfter) continue;
    for (uint32_t* line : {&place.line, &place.start_line}) {
      if (*line != 0) *line = LineAfter(*all_hunks_[place.file], *line);
    }
  }
}

const Hunk* Sources::EditIn(const std::string& function) const {
  std::map<std::string, std::pair<uint32_t, uint32_t>> spans;  // by file
  for (const size_t side : {kAfter, kBefore}) {
    for (const SourcePlace& place : places_.at(side)) {
      if (place.function != function || place.line == 0) continue;
      // A changed heading is sampled in the prologue, whatever the change was.
      if (place.hunk && place.line != place.start_line) return place.hunk;
      if (place.start_line == 0) continue;
      auto& [first, last] = spans.try_emplace(place.file, place.start_line, 0).first->second;
      last = std::max(last, place.line);
    }
  }
  for (const auto& [file, span] : spans) {
    if (!hunks_.contains(file)) continue;
    for (const Hunk& hunk : hunks_.at(file)) {
      const uint32_t at = hunk.sides[kAfter].first;
      if (at > span.first && at <= span.second &&
          std::ranges::any_of(hunk.sides[kBefore].text, IsCode)) {
        return &hunk;
      }
    }
  }
  return nullptr;
}

bool Sources::HasOwnLines() const {
  return std::ranges::any_of(places_[kAfter],
                             [](auto& place) { return place.own && place.line > 0; });
}

}  // namespace perfstream
