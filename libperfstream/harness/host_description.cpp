#include "harness/host_description.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/error.h"
#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"
#include "ci/host_labels.h"
#include "harness/speed.h"
#include "model/units.h"
#include "process/interrupt.h"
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

double NumberIn(const std::string& text, size_t word) {
  const std::vector<std::string_view> words = Words(text);
  return word < words.size() ? ParseNumber(words[word]).value_or(0) : 0;
}

double Kilobytes(const std::string& meminfo, std::string_view key) {
  const size_t at = meminfo.find(key);
  return at == std::string::npos ? 0 : NumberIn(meminfo.substr(at), 1);
}

void FindCpuNoise(const std::string& root, std::vector<NoiseSource>& sources) {
  const std::string cpu = root + "/sys/devices/system/cpu";
  for (const std::string& core : ListDirectory(cpu)) {
    const std::string governor = Fact(cpu + "/" + core + "/cpufreq/scaling_governor");
    if (governor == "performance" || governor == "userspace" || governor.empty()) continue;
    sources.push_back(
        {"governor",
         fmt::format("The CPU governor is '{}', so the clock follows the load.", governor),
         "Run: sudo cpupower frequency-set --governor performance"});
    break;
  }
  for (const auto& [file, on, off] :
       {std::tuple("intel_pstate/no_turbo", "0", "1"), {"cpufreq/boost", "1", "0"}}) {
    if (Fact(cpu + "/" + file) != on) continue;
    sources.push_back(
        {"turbo", "Turbo is on, so the clock falls as the CPU warms up.",
         fmt::format("Run: echo {} | sudo tee /sys/devices/system/cpu/{}", off, file)});
  }
  if (Fact(cpu + "/smt/active") == "1") {
    sources.push_back({"smt", "Two threads share each core, and slow each other.",
                       "Run: echo off | sudo tee /sys/devices/system/cpu/smt/control"});
  }
  const std::string quota = Fact(root + "/sys/fs/cgroup/cpu.max");
  if (NumberIn(quota, 0) > 0 && NumberIn(quota, 1) > 0) {
    sources.push_back({"quota",
                       fmt::format("A quota of {} CPUs pauses programs that exceed it.",
                                   FormatRounded(NumberIn(quota, 0) / NumberIn(quota, 1))),
                       "Give the container whole cores (--cpuset-cpus) in place of a quota."});
  }
}

// The file system and the device that hold a directory.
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

void AddMeasuredNoise(const Speed& cpu, const Speed& disk, std::vector<NoiseSource>& sources) {
  if (cpu.stolen > kStolen) {
    sources.push_back(
        {"steal",
         fmt::format("The hypervisor took {:.0f}% of the CPU's time for others.", cpu.stolen),
         "Use a machine with dedicated cores."});
  }
  if (cpu.jitter > kCpuJitter) {
    sources.push_back({"cpu", fmt::format("The same work varies in time by {:.0f}%.", cpu.jitter),
                       "Use perfstream-run --until-decided, or gate on --instructions."});
  }
  if (disk.jitter > kDiskJitter) {
    sources.push_back(
        {"disk", fmt::format("The same write varies in time by {:.0f}%.", disk.jitter),
         "Unless the disk is what you measure, set TMPDIR to a tmpfs such as /dev/shm."});
  }
}

}  // namespace

std::vector<NoiseSource> FindNoiseSources(const std::string& root) {
  std::vector<NoiseSource> sources;
  FindCpuNoise(root, sources);
  if (const double load = NumberIn(Fact(root + "/proc/loadavg"), 0); load > kBusyLoad) {
    sources.push_back({"load", fmt::format("Other work is running: the load is {:.1f}.", load),
                       "Find it with top, and stop it or wait for it."});
  }
  const std::string supplies = root + "/sys/class/power_supply/";
  if (std::ranges::any_of(ListDirectory(supplies), [&](const std::string& name) {
        const std::string supply = supplies + name;
        // A wireless mouse has a battery too.
        return Fact(supply + "/status") == "Discharging" && Fact(supply + "/scope") != "Device";
      })) {
    sources.push_back(
        {"battery", "It runs on its battery, and slows down to save power.", "Plug it in."});
  }
  const std::string memory = Fact(root + "/proc/meminfo");
  const double available = Kilobytes(memory, "MemAvailable:");
  if (available > 0 && available < 0.1 * Kilobytes(memory, "MemTotal:")) {
    sources.push_back({"memory",
                       "Under a tenth of the memory is free, so cached files come and go.",
                       "Close the programs that hold it."});
  }
  return sources;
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

std::string DescribeMachine(double seconds) {
  if (!(seconds >= 0 && seconds <= 3600)) throw Error("--seconds must be from 0 to 3600");
  CatchInterrupts();
  const TemporaryDirectory scratch;
  std::vector<NoiseSource> sources = FindNoiseSources();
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
    AddMeasuredNoise(cpu, disk, sources);
  }

  std::string text;
  for (const auto& [key, value] : facts) {
    if (!value.empty()) text += fmt::format("{:<16}{}\n", key, Printable(value));
  }
  text +=
      sources.empty() ? "\nNo cause of noise was found.\n" : "\nWhat will make results noisy:\n";
  for (const NoiseSource& source : sources) {
    text += fmt::format("  {:<10}{}\n  {:<10}{}\n", source.name, Printable(source.problem), "",
                        source.remedy);
  }
  return text;
}

}  // namespace perfstream
