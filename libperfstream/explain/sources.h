// The frames of two profiles, placed in the project's source and in the diff between them.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "explain/diff.h"
#include "profile/profile.h"

namespace perfstream {

struct SourcePlace {
  std::string function;  // by its name after, where it was renamed
  std::string file;      // likewise; from the project's root if it is the project's own
  uint32_t line = 0;     // after
  uint32_t start_line = 0;
  bool own = false;            // It is the project's code.
  const Hunk* hunk = nullptr;  // that removes or adds this line
  bool one_sided = false;      // The diff removes or adds the whole function.
};

class Sources {
 public:
  // Without a diff nothing counts as changed.
  Sources(const Profile& before, const Profile& after, Diff* diff);
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  const Profile& profile(size_t side) const { return *profiles_.at(side); }
  const SourcePlace& At(size_t side, uint32_t frame) const { return places_.at(side)[frame]; }

  // A hunk within the function that can be seen to matter: it was sampled, or it removes code. An
  // added line that never showed in a sample is no evidence.
  const Hunk* EditIn(const std::string& function) const;
  bool HasOwnLines() const;

 private:
  void Place(size_t side, Diff* diff);
  void CancelRenames();
  void FindHunks(size_t side, const std::set<std::string>& names_on_other_side);
  std::set<std::string> Names(size_t side) const;

  std::array<const Profile*, 2> profiles_;
  std::array<std::vector<SourcePlace>, 2> places_;
  std::map<std::string, Hunks> hunks_;  // by file, without those that only rename
  std::map<std::string, const Hunks*> all_hunks_;
};

}  // namespace perfstream
