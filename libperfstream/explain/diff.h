// The lines that differ between two states of a checkout, as git gives them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "process/git.h"

namespace perfstream {

// Whatever has two sides is indexed by these.
constexpr size_t kBefore = 0;
constexpr size_t kAfter = 1;

struct Hunk {
  // A side without lines has its place just before `first`.
  struct Lines {
    uint32_t first = 0;
    std::vector<std::string> text;

    bool Holds(uint32_t line) const { return line - first < text.size(); }
  };
  Lines sides[2];
};
using Hunks = std::vector<Hunk>;

// From the output of `git diff -U0` for one file.
Hunks ParseHunks(std::string_view patch);

// Where a line from before lies after. One that was removed gives its hunk's first.
uint32_t LineAfter(const Hunks& hunks, uint32_t line);

class Diff {
 public:
  // `git` is at the top of a checkout. An empty `after` is its working tree. Throws if git fails.
  Diff(Repository git, const std::string& before, const std::string& after);

  const std::set<std::string, std::less<>>& files(size_t side) const { return files_[side]; }
  // Each by its name after, if it has one.
  std::vector<std::string> ChangedFiles() const;
  std::string NameAfter(size_t side, const std::string& file) const;
  // Of a file by its name after. Changes of white space do not count.
  const Hunks& HunksOf(const std::string& file);

 private:
  std::string Git(std::vector<std::string> words, const std::vector<std::string>& paths = {}) const;

  Repository git_;
  std::vector<std::string> commits_;
  std::set<std::string, std::less<>> files_[2];
  std::map<std::string, std::string> former_names_;  // of every changed file
  std::map<std::string, std::string> new_names_;
  std::map<std::string, Hunks> hunks_;
};

}  // namespace perfstream
