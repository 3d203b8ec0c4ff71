#include "harness/machine.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/clock.h"
#include "base/error.h"
#include "base/io.h"
#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "base/utf8.h"
#include "model/units.h"
#include "process/interrupt.h"
#include "process/provenance.h"
#include "process/scratch.h"

namespace perfstream {
namespace {

constexpr double kBusyLoad = 1;
constexpr double kCpuJitter = 5;  // percent
constexpr double kDiskJitter = 50;
constexpr double kStolen = 1;

// The kernel's files are often absent, or for root alone.
std::string Fact(const std::string& path) {
  return std::string(Trim(ReadFileIfAny(path).value_or("")));
}

std::vector<std::string> Paths(const std::string& pattern) {
  glob_t found = {};
  glob(pattern.c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

double NumberIn(const std::string& text, size_t word) {
  const std::vector<std::string_view> words = Words(text);
  return word < words.size() ? ParseNumber(words[word]).value_or(0) : 0;
}

double Kilobytes(const std::string& meminfo, std::string_view key) {
  const size_t at = meminfo.find(key);
  return at == std::string::npos ? 0 : NumberIn(meminfo.substr(at), 1);
}

void FindCpuHazards(const std::string& root, std::vector<Hazard>& hazards) {
  const std::string cpu = root + "/sys/devices/system/cpu";
  for (const std::string& path : Paths(cpu + "/cpu[0-9]*/cpufreq/scaling_governor")) {
    const std::string governor = Fact(path);
    if (governor == "performance" || governor == "userspace" || governor.empty()) continue;
    hazards.push_back(
        {"governor",
         fmt::format("The CPU governor is '{}', so the clock follows the load.", governor),
         "Run: sudo cpupower frequency-set --governor performance"});
    break;
  }
  for (const auto& [file, on, off] :
       {std::tuple("intel_pstate/no_turbo", "0", "1"), {"cpufreq/boost", "1", "0"}}) {
    if (Fact(cpu + "/" + file) != on) continue;
    hazards.push_back(
        {"turbo", "Turbo is on, so the clock falls as the CPU warms up.",
         fmt::format("Run: echo {} | sudo tee /sys/devices/system/cpu/{}", off, file)});
  }
  if (Fact(cpu + "/smt/active") == "1") {
    hazards.push_back({"smt", "Two threads share each core, and slow each other.",
                       "Run: echo off | sudo tee /sys/devices/system/cpu/smt/control"});
  }
  const std::string quota = Fact(root + "/sys/fs/cgroup/cpu.max");
  if (NumberIn(quota, 0) > 0 && NumberIn(quota, 1) > 0) {
    hazards.push_back({"quota",
                       fmt::format("A quota of {} CPUs pauses programs that exceed it.",
                                   FormatRounded(NumberIn(quota, 0) / NumberIn(quota, 1))),
                       "Give the container whole cores (--cpuset-cpus) in place of a quota."});
  }
}

// `work` returns how much it did.
Speed Repeat(double seconds, const std::function<double()>& work) {
  constexpr size_t kLeastPieces = 5;
  constexpr size_t kStealField = 8;
  const auto ticks = [] {
    const std::string counters = Fact("/proc/stat").substr(0, 256);
    double all = 0;
    for (size_t field = 1; field <= kStealField; ++field) all += NumberIn(counters, field);
    return std::pair(NumberIn(counters, kStealField), all);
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

void AddMeasuredHazards(const Speed& cpu, const Speed& disk, std::vector<Hazard>& hazards) {
  if (cpu.stolen > kStolen) {
    hazards.push_back(
        {"steal",
         fmt::format("The hypervisor took {:.0f}% of the CPU's time for others.", cpu.stolen),
         "Use a machine with dedicated cores."});
  }
  if (cpu.jitter > kCpuJitter) {
    hazards.push_back({"cpu", fmt::format("The same work varies in time by {:.0f}%.", cpu.jitter),
                       "Use perfstream-run --until-decided, or gate on --instructions."});
  }
  if (disk.jitter > kDiskJitter) {
    hazards.push_back(
        {"disk", fmt::format("The same write varies in time by {:.0f}%.", disk.jitter),
         "Unless the disk is what you measure, set TMPDIR to a tmpfs such as /dev/shm."});
  }
}

}  // namespace

std::vector<Hazard> FindHazards(const std::string& root) {
  std::vector<Hazard> hazards;
  FindCpuHazards(root, hazards);
  if (const double load = NumberIn(Fact(root + "/proc/loadavg"), 0); load > kBusyLoad) {
    hazards.push_back({"load", fmt::format("Other work is running: the load is {:.1f}.", load),
                       "Find it with top, and stop it or wait for it."});
  }
  if (std::ranges::any_of(Paths(root + "/sys/class/power_supply/*"), [](const std::string& supply) {
        // A wireless mouse has a battery too.
        return Fact(supply + "/status") == "Discharging" && Fact(supply + "/scope") != "Device";
      })) {
    hazards.push_back(
        {"battery", "It runs on its battery, and slows down to save power.", "Plug it in."});
  }
  const std::string memory = Fact(root + "/proc/meminfo");
  const double available = Kilobytes(memory, "MemAvailable:");
  if (available > 0 && available < 0.1 * Kilobytes(memory, "MemTotal:")) {
    hazards.push_back({"memory",
                       "Under a tenth of the memory is free, so cached files come and go.",
                       "Close the programs that hold it."});
  }
  return hazards;
}

std::string Virtualisation(const std::string& root) {
  std::vector<std::string> layers;
  if (FileExists(root + "/run/.containerenv") || FileExists(root + "/.dockerenv")) {
    layers.emplace_back("a container");
  }
  if (Fact(root + "/proc/cpuinfo").find(" hypervisor") != std::string::npos ||
      !Fact(root + "/sys/hypervisor/type").empty()) {
    const std::string vendor = Fact(root + "/sys/class/dmi/id/sys_vendor");
    layers.push_back("a virtual machine" + (vendor.empty() ? "" : " (" + vendor + ")"));
  }
  return layers.empty() ? "none found" : Join(layers, " in ");
}

std::string DiskOf(const std::string& directory) {
  const std::string mounts = Fact("/proc/self/mounts");
  std::string description = "unknown";
  size_t longest = 0;
  for (const std::string_view line : Split(mounts, '\n')) {
    const std::vector<std::string_view> fields = Words(line);  // device, place, type
    if (fields.size() < 3) continue;
    const std::string place = fields[1] == "/" ? "/" : ReplaceAll(fields[1], "\\040", " ") + "/";
    if (place.size() < longest || !(directory + "/").starts_with(place)) continue;
    longest = place.size();
    description = fmt::format("{} on {}", fields[2], fields[0]);
  }
  struct stat status = {};
  stat(directory.c_str(), &status);
  const auto device =
      fmt::format("/sys/dev/block/{}:{}", major(status.st_dev), minor(status.st_dev));
  // A partition's facts are its disk's.
  const std::string disk = FileExists(device + "/partition") ? device + "/.." : device;
  if (const std::string model = Fact(disk + "/device/model"); !model.empty()) {
    description += ", " + model + (Fact(disk + "/queue/rotational") == "1" ? ", rotating" : "");
  }
  return description;
}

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

std::string DescribeMachine(double seconds) {
  if (!(seconds >= 0 && seconds <= 3600)) throw Error("--seconds must be from 0 to 3600");
  CatchInterrupts();
  const TemporaryDirectory scratch;
  std::vector<Hazard> hazards = FindHazards();
  std::vector<Label> facts = HostLabels();
  facts.push_back({"disk", DiskOf(scratch.path())});
  facts.push_back({"virtualisation", Virtualisation()});
  if (seconds > 0) {
    const Speed cpu = MeasureCpu(seconds / 2);
    const Speed disk = MeasureDisk(scratch.path(), seconds / 2);
    facts.push_back({"cpu speed", fmt::format("{:.0f} million steps/s, jitter {:.1f}%",
                                              cpu.per_second / 1e6, cpu.jitter)});
    facts.push_back(
        {"disk speed", fmt::format("{} written and synced, jitter {:.0f}%",
                                   FormatQuantity(disk.per_second, "B/s"), disk.jitter)});
    AddMeasuredHazards(cpu, disk, hazards);
  }

  std::string text;
  for (const auto& [key, value] : facts) {
    if (!value.empty()) text += fmt::format("{:<16}{}\n", key, Printable(value));
  }
  text +=
      hazards.empty() ? "\nNo cause of noise was found.\n" : "\nWhat will make results noisy:\n";
  for (const Hazard& hazard : hazards) {
    text += fmt::format("  {:<10}{}\n  {:<10}{}\n", hazard.name, Printable(hazard.problem), "",
                        hazard.remedy);
  }
  return text;
}

}  // namespace perfstream
