#include "profile/profile.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "profile/function_name.h"

namespace perfstream {
namespace {

constexpr size_t kBytesPerEntry = 128;  // of a map, with what it points to
constexpr double kMaxWeight = 1e18;     // pprof holds 63 bits

}  // namespace

void ProfileFacts::Add(const ProfileFacts& other) {
  notes.insert(other.notes.begin(), other.notes.end());
  compilers.insert(other.compilers.begin(), other.compilers.end());
  libraries.insert(other.libraries.begin(), other.libraries.end());
}

ProfileBuilder::ProfileBuilder(std::string unit, double quantum)
    : profile_{.unit = std::move(unit), .quantum = quantum, .runs = 0} {}

void ProfileBuilder::Spend(size_t bytes) {
  if ((spent_ += bytes) <= kMaxProfileMemory) return;
  throw Error("the profile would take more than the limit of {} MiB", kMaxProfileMemory >> 20);
}

uint32_t ProfileBuilder::Frame(ProfileFunction function, uint32_t line) {
  // Counted even if it is known, so that the limit bounds the time as well.
  Spend((function.name.size() + function.file.size() + function.module.size()) / 8);
  function.name = PlainFunctionName(ValidUtf8(function.name));
  if (function.name.empty()) function.name = kUnknownFrame;
  const auto [named, is_new] = functions_.try_emplace(function, profile_.functions.size());
  if (is_new) {
    Spend(2 * (kBytesPerEntry + function.name.size() + function.file.size()) +
          2 * function.module.size());
    profile_.functions.push_back(std::move(function));
  }
  const auto [frame, added] = frames_.try_emplace({named->second, line}, profile_.frames.size());
  if (added) {
    Spend(kBytesPerEntry);
    profile_.frames.push_back(frame->first);
  }
  return frame->second;
}

void ProfileBuilder::Add(const Stack& stack, size_t run, double value, double calls) {
  if (stack.empty()) return Add({NamedFrame(kUnknownFrame)}, run, value, calls);
  if (stack.size() > kMaxStackDepth) {
    throw Error("a stack is deeper than the limit of {} frames", kMaxStackDepth);
  }
  if (run >= kMaxProfileRuns) throw Error("there are more than {} runs", kMaxProfileRuns);
  if (!(value >= 0 && calls >= 0)) throw Error("a weight is negative, as in a difference");
  profile_.runs = std::max(profile_.runs, run + 1);
  if (value == 0 && calls == 0) return;
  const auto [entry, added] = samples_.try_emplace(stack, profile_.samples.size());
  Spend(added ? 2 * (kBytesPerEntry + stack.size() * sizeof stack[0]) : stack.size() / 8);
  if (added) profile_.samples.push_back({stack});
  ProfileSample& sample = profile_.samples[entry->second];
  if (sample.values.size() <= run) {
    Spend((run + 1 - sample.values.size()) * sizeof value);
    sample.values.resize(run + 1);
  }
  sample.values[run] += value;
  sample.calls += calls;
  if (std::max(sample.values[run], sample.calls) > kMaxWeight) throw Error("a weight is too large");
}

void ProfileBuilder::AddRuns(const Profile& other) {
  const size_t first = profile_.runs;
  Stack frames;
  frames.reserve(other.frames.size());
  for (const auto [function, line] : other.frames) {
    frames.push_back(Frame(other.functions[function], line));
  }
  for (const ProfileSample& sample : other.samples) {
    Stack stack = sample.stack;
    for (uint32_t& frame : stack) frame = frames[frame];
    for (size_t run = 0; run < other.runs; ++run) {
      Add(stack, first + run, sample.values[run], sample.calls);
    }
  }
  profile_.runs = first + other.runs;
  profile_.quantum = std::max(profile_.quantum, other.quantum);
  profile_.facts.Add(other.facts);
}

Profile ProfileBuilder::Finish() && {
  profile_.runs = std::max<size_t>(profile_.runs, 1);
  Spend(profile_.samples.size() * profile_.runs * sizeof(double));
  for (ProfileSample& sample : profile_.samples) {
    sample.values.resize(profile_.runs);
    sample.calls /= static_cast<double>(profile_.runs);
  }
  // Stacks with the same callers then lie together, and compress well.
  std::ranges::sort(profile_.samples, [](const ProfileSample& a, const ProfileSample& b) {
    return std::lexicographical_compare(a.stack.rbegin(), a.stack.rend(), b.stack.rbegin(),
                                        b.stack.rend());
  });
  return std::move(profile_);
}

void MakePathsRelative(Profile& profile, const std::string& root) {
  if (root.empty() || root == "/") return;
  for (ProfileFunction& function : profile.functions) {
    for (std::string* path : {&function.file, &function.module}) {
      if (path->starts_with(root + "/")) path->erase(0, root.size() + 1);
    }
  }
}

bool IsSystemPath(std::string_view path) {
  if (path.starts_with("/usr/src/") || path.starts_with("/usr/local/src/")) return false;
  return path.starts_with("/usr/") || path.starts_with("/lib/") || path.starts_with("/lib64/");
}

std::string ModuleFrameName(std::string_view module) {
  if (module.starts_with('[')) return std::string(module);
  if (module.empty()) return std::string(kUnknownFrame);
  return fmt::format("[{}]", module.substr(module.rfind('/') + 1));
}

}  // namespace perfstream
