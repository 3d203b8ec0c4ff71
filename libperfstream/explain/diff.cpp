#include "explain/diff.h"

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "process/program.h"

namespace perfstream {
namespace {

// From "-12,0" or "+7".
uint32_t FirstLineOf(std::string_view range) {
  const std::vector<std::string_view> parts = Split(range.substr(1), ',');
  return parts.empty() ? 0 : ParseInteger(parts[0]).value_or(0) + (range.ends_with(",0") ? 1 : 0);
}

}  // namespace

Hunks ParseHunks(std::string_view patch) {
  Hunks hunks;
  bool in_hunk = false;
  for (std::string_view line : Split(patch, '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with("diff ")) in_hunk = false;
    if (line.starts_with("@@ -") && Words(line).size() > 3) {
      hunks.push_back({{{FirstLineOf(Words(line)[1])}, {FirstLineOf(Words(line)[2])}}});
      in_hunk = true;
    } else if (in_hunk && (line.starts_with('-') || line.starts_with('+'))) {
      hunks.back().sides[line[0] == '+' ? kAfter : kBefore].text.emplace_back(line.substr(1));
    }
  }
  return hunks;
}

uint32_t LineAfter(const Hunks& hunks, uint32_t line) {
  uint32_t after = line;
  for (const Hunk& hunk : hunks) {
    const auto& [old, now] = hunk.sides;
    if (line < old.first) break;
    if (old.Holds(line)) return now.first;
    after = now.first + now.text.size() + (line - old.first - old.text.size());
  }
  return after;
}

Diff::Diff(Repository git, const std::string& before, const std::string& after)
    : git_(std::move(git)), commits_{before} {
  if (!after.empty()) commits_.push_back(after);
  for (const size_t side : {kBefore, kAfter}) {
    const std::string listing = side < commits_.size()
                                    ? Git({"ls-tree", "-rz", "--name-only", commits_[side]})
                                    : Git({"ls-files", "-zco", "--exclude-standard"});
    for (const std::string_view file : Split(listing, '\0')) files_[side].emplace(file);
  }
  const std::string changes = Git({"diff", "--name-status", "-z", "-M"});
  const std::vector<std::string_view> fields = Split(changes, '\0');
  for (size_t i = 0; i + 2 < fields.size();) {
    const bool renamed = fields[i].starts_with('R') && i + 3 < fields.size();
    const std::string old_name(fields[i + 1]);
    i += renamed ? 3 : 2;
    former_names_[new_names_[old_name] = fields[i - 1]] = old_name;
  }
}

std::string Diff::Git(std::vector<std::string> words, const std::vector<std::string>& paths) const {
  if (words[0] == "diff") {
    words.insert(words.end(), commits_.begin(), commits_.end());
    words.emplace_back("--");
    words.insert(words.end(), paths.begin(), paths.end());
  }
  // Comparing with the working tree would otherwise rewrite the user's index.
  words.insert(words.begin(), {"git", "-C", git_.directory(), "--literal-pathspecs", "-c",
                               "diff.autoRefreshIndex=false"});
  Captured git = Capture(words);
  if (git.status != 0) throw Error("git failed: {}", Trim(git.errors));
  return std::move(git.output);
}

std::vector<std::string> Diff::ChangedFiles() const {
  std::vector<std::string> files;
  files.reserve(former_names_.size());
  for (const auto& [name, former] : former_names_) files.push_back(name);
  return files;
}

std::string Diff::NameAfter(size_t side, const std::string& file) const {
  const auto found = side == kBefore ? new_names_.find(file) : new_names_.end();
  return found == new_names_.end() ? file : found->second;
}

const Hunks& Diff::HunksOf(const std::string& file) {
  const auto [entry, added] = hunks_.try_emplace(file);
  if (const auto changed = former_names_.find(file); added && changed != former_names_.end()) {
    entry->second = ParseHunks(Git({"diff", "-U0", "-w", "-M", "--inter-hunk-context=0",
                                    "--no-color", "--no-ext-diff", "--no-textconv"},
                                   {changed->second, file}));
  }
  return entry->second;
}

}  // namespace perfstream
