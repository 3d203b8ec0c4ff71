// Projects of any size for any build tool, from a template. See perfstream-generate(1).
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfstream {

constexpr int64_t kMaxElements = 1'000'000;
constexpr int64_t kMaxFiles = 10'000'000;
constexpr int64_t kMaxGeneratedFileBytes = int64_t{1} << 30;

enum class Shape { kWide, kChain, kRandom };

// "4096", "4 kB", "1MiB".
int64_t ParseSize(std::string_view text);

struct ProjectSize {
  int64_t elements = 1;
  int64_t files = 1;  // of each element
  int64_t size = 1024;
  Shape shape = Shape::kWide;
  int64_t seed = 0;
};

// For each element, the earlier ones that it depends on, in order. The same on every machine.
std::vector<std::vector<size_t>> Dependencies(const ProjectSize& scale);

// `name` is a file, or a template that comes with perfstream. Refuses a directory that is not
// empty.
void GenerateProject(const std::string& name, const ProjectSize& scale,
                     const std::string& directory);

}  // namespace perfstream
