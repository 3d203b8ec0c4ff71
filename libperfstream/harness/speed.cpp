#include "harness/speed.h"

#include <fcntl.h>
#include <unistd.h>

#include <functional>
#include <numeric>

#include "base/clock.h"
#include "base/error.h"
#include "base/files.h"
#include "base/io.h"
#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "process/interrupt.h"

namespace perfstream {
namespace {

// `work` returns how much it did.
Speed Repeat(double seconds, const std::function<double()>& work) {
  constexpr size_t kLeastPieces = 5;
  constexpr size_t kStealField = 8;
  const auto ticks = [] {
    const std::string counters = ReadFileIfAny("/proc/stat").value_or("").substr(0, 256);
    std::vector<double> fields;
    for (const std::string_view word : Words(counters))
      fields.push_back(ParseNumber(word).value_or(0));
    fields.resize(kStealField + 1);
    return std::pair(fields.back(), std::accumulate(fields.begin(), fields.end(), 0.0));
  };
  const auto [stolen_before, all_before] = ticks();
  std::vector<double> costs;
  for (const double end = MonotonicNow() + seconds;
       costs.size() < kLeastPieces || MonotonicNow() < end;) {
    ThrowIfInterrupted();
    const double start = MonotonicNow();
    const double amount = work();
    costs.push_back((MonotonicNow() - start) / amount);
  }
  const auto [stolen, all] = ticks();
  return {.per_second = 1 / Median(costs),
          .jitter = 100 * (Percentile(costs, 90) - Percentile(costs, 10)) / Median(costs),
          .stolen = 100 * (stolen - stolen_before) / std::max(all - all_before, 1.0)};
}

}  // namespace

Speed MeasureCpu(double seconds) {
  constexpr int kSteps = 4'000'000;
  volatile uint64_t kept = 1;
  return Repeat(seconds, [&] {
    // Each step needs the last, so no compiler or CPU can skip ahead.
    uint64_t state = kept;
    for (int step = 0; step < kSteps; ++step)
      state = (state ^ (state >> 29)) * 0x9e3779b97f4a7c15 + 1;
    kept = state;
    return kSteps;
  });
}

Speed MeasureDisk(const std::string& directory, double seconds) {
  std::string block(size_t{1} << 20, '\0');
  uint64_t state = 1;
  for (char& byte : block) {
    state = state * 6364136223846793005 + 1;
    byte = static_cast<char>(state >> 56);  // Some file systems compress.
  }
  const std::string path = directory + "/probe";
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) throw SystemError("cannot create " + path);
  const Output closer = Output::ToDescriptor(file, path);
  return Repeat(seconds, [&] {
    const ssize_t written = pwrite(file, block.data(), block.size(), 0);
    if (written <= 0 || fdatasync(file) != 0) throw SystemError("cannot write " + path);
    return written;
  });
}

}  // namespace perfstream
