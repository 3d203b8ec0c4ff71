#include "explain/other_differences.h"

#include <algorithm>
#include <iterator>

#include "base/error.h"
#include "base/text.h"

namespace perfstream {
namespace {

using NameSet = std::set<std::string>;

constexpr size_t kNamesListed = 6;

bool IsBuildFile(std::string_view path) {
  static const std::vector<std::string> globs = {"*makefile*",
                                                 "*.mk",
                                                 "cmake*",
                                                 "*.cmake",
                                                 "meson*",
                                                 "configure*",
                                                 "build",
                                                 "build.*",
                                                 "*.bzl",
                                                 "*.bazel",
                                                 "*.ninja",
                                                 "*.gn",
                                                 "cargo.*",
                                                 "rust-toolchain*",
                                                 "go.mod",
                                                 "package*.json",
                                                 "*.lock",
                                                 "pom.xml",
                                                 "*.gradle*",
                                                 "conanfile.*",
                                                 "vcpkg.json",
                                                 "pyproject.toml",
                                                 "requirements*.txt",
                                                 "dockerfile*",
                                                 "containerfile*",
                                                 ".gitmodules"};
  return AnyGlobMatches(globs, Lower(path.substr(path.rfind('/') + 1)));
}

std::string Listed(const NameSet& names, std::string_view separator = ", ") {
  std::vector<std::string> shown(names.begin(), names.end());
  shown.resize(std::min(shown.size(), kNamesListed));
  if (shown.size() < names.size())
    shown.push_back(fmt::format("and {} more", names.size() - shown.size()));
  return shown.empty() ? "none" : Join(shown, separator);
}

NameSet Without(const NameSet& names, const NameSet& others) {
  NameSet left;
  std::ranges::set_difference(names, others, std::inserter(left, left.end()));
  return left;
}

// From such as "GNU C17 12.2.0 -g -O2".
std::pair<NameSet, NameSet> CompilersAndFlags(const ProfileFacts& facts) {
  NameSet compilers;
  NameSet flags;
  for (const std::string_view producer : facts.compilers) {
    const size_t end = std::min(producer.find(" -"), producer.size());
    compilers.emplace(producer.substr(0, end));
    for (const std::string_view flag : Words(producer.substr(end))) {
      // Paths differ with the checkout.
      if (flag.find('/') == flag.npos) flags.emplace(flag);
    }
  }
  return {compilers, flags};
}

}  // namespace

std::vector<std::string> OtherDifferences(const ProfileFacts& before, const ProfileFacts& after,
                                          const std::vector<std::string>& changed_files) {
  std::vector<std::string> notes;
  const auto [old_compilers, old_flags] = CompilersAndFlags(before);
  const auto [compilers, flags] = CompilersAndFlags(after);
  // Code that is hardly sampled may show on one side only.
  if (!Without(old_compilers, compilers).empty() && !Without(compilers, old_compilers).empty()) {
    notes.push_back(fmt::format("the compiler was {}, and is {}",
                                Listed(Without(old_compilers, compilers)),
                                Listed(Without(compilers, old_compilers))));
  } else if (old_flags != flags && old_compilers == compilers) {
    notes.push_back(fmt::format("the compiler's flags differ: {} before, {} now",
                                Listed(Without(old_flags, flags), " "),
                                Listed(Without(flags, old_flags), " ")));
  }
  NameSet build_files;
  std::ranges::copy_if(changed_files, std::inserter(build_files, build_files.end()), IsBuildFile);
  if (!build_files.empty()) notes.push_back("this change edits the build: " + Listed(build_files));
  NameSet libraries;
  for (const auto& [name, id] : after.libraries) {
    const auto old = before.libraries.find(name);
    if (old != before.libraries.end() && old->second != id) libraries.insert(name);
  }
  if (!libraries.empty()) notes.push_back("the system has another build of " + Listed(libraries));
  return notes;
}

}  // namespace perfstream
