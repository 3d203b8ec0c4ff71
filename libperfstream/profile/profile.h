// Call stacks with weights, for one or more runs of a test. Every format is read into this.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace perfstream {

constexpr size_t kMaxStackDepth = 10'000;
constexpr size_t kMaxProfileRuns = 1000;
constexpr size_t kMaxProfileMemory = size_t{512} << 20;

// Frames that stand for no function. Like an unknown function's "[libc.so.6]", they have brackets.
constexpr std::string_view kKernelFrame = "[kernel]";
constexpr std::string_view kWaitingFrame = "[waiting]";
constexpr std::string_view kUnknownFrame = "[unknown]";

struct ProfileFunction {
  std::string name;
  std::string file;
  std::string module;       // the program or library
  uint32_t start_line = 0;  // 0 if it is unknown, as any line is

  auto operator<=>(const ProfileFunction&) const = default;
};

struct ProfileFrame {
  uint32_t function = 0;
  uint32_t line = 0;

  auto operator<=>(const ProfileFrame&) const = default;
};

using Stack = std::vector<uint32_t>;  // of frames, leaf first, and never empty

struct ProfileSample {
  Stack stack;
  std::vector<double> values;  // one for each run
  double calls = 0;  // in a run, of the leaf by the frame above it, where they are counted
};

// What is known of how a profile was made.
struct ProfileFacts {
  std::set<std::string> notes;                   // for the user, each a sentence
  std::set<std::string> compilers;               // each with its flags
  std::map<std::string, std::string> libraries;  // the build id of each of the system's

  void Add(const ProfileFacts& other);
};

struct Profile {
  std::string unit;    // "ns", "B", "instructions", "samples" or a foreign profile's own
  double quantum = 0;  // the weight of one sample; 0 if the values are exact
  size_t runs = 1;
  std::vector<ProfileFunction> functions;
  std::vector<ProfileFrame> frames;
  std::vector<ProfileSample> samples;
  ProfileFacts facts;

  const ProfileFunction& FunctionOf(uint32_t frame) const {
    return functions[frames[frame].function];
  }
};

// Keeps each function, frame and stack once. Throws at the limits above.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(std::string unit, double quantum = 0);

  // The name is made plain.
  uint32_t Frame(ProfileFunction function, uint32_t line = 0);
  uint32_t NamedFrame(std::string_view name) { return Frame({std::string(name)}); }
  void Add(const Stack& stack, size_t run, double value, double calls = 0);
  // Adds them after the runs that it has. The unit must be the same.
  void AddRuns(const Profile& other);

  const std::string& unit() const { return profile_.unit; }
  size_t runs() const { return profile_.runs; }
  ProfileFacts& facts() { return profile_.facts; }

  Profile Finish() &&;

 private:
  void Spend(size_t bytes);

  Profile profile_;
  std::map<ProfileFunction, uint32_t> functions_;
  std::map<ProfileFrame, uint32_t> frames_;
  std::map<Stack, size_t> samples_;
  size_t spent_ = 0;
};

// Makes the files and modules below `root` relative to it, so that checkouts in two places compare.
void MakePathsRelative(Profile& profile, const std::string& root);

// Under /usr or /lib, but not /usr/src, where containers often have the project.
bool IsSystemPath(std::string_view path);

// The name of a frame whose function is unknown, such as "[libc.so.6]".
std::string ModuleFrameName(std::string_view module);

}  // namespace perfstream
