#include "harness/host_description.h"
#include "base/files.h"

#include <gtest/gtest.h>

#include "harness/cpu_bound.h"
#include "process/scratch.h"

namespace perfstream {
namespace {

class MachineTest : public testing::Test {
 protected:
  void Write(const std::string& path, const std::string& text) {
    MakeDirectories(root_.path() + path.substr(0, path.rfind('/')));
    WriteFile(root_.path() + path, text + "\n");
  }

  std::string Hazards() const {
    std::string names;
    for (const NoiseSource& source : FindNoiseSources(root_.path())) names += source.name + " ";
    return names;
  }

  TemporaryDirectory root_;
};

TEST_F(MachineTest, ATunedServerHasNoHazards) {
  Write("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance");
  Write("/sys/devices/system/cpu/intel_pstate/no_turbo", "1");
  Write("/sys/devices/system/cpu/smt/active", "0");
  Write("/sys/fs/cgroup/cpu.max", "max 100000");
  Write("/sys/class/power_supply/mouse/status", "Discharging");
  Write("/sys/class/power_supply/mouse/scope", "Device");
  Write("/proc/loadavg", "0.10 3.00 3.00 1/200 77");
  Write("/proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 900 kB");
  EXPECT_EQ(Hazards(), "");
  EXPECT_EQ(Virtualisation(root_.path()), "none found");
}

TEST_F(MachineTest, ABusyLaptopHasThemAll) {
  Write("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "performance");
  Write("/sys/devices/system/cpu/cpu1/cpufreq/scaling_governor", "powersave");
  Write("/sys/devices/system/cpu/cpufreq/boost", "1");
  Write("/sys/devices/system/cpu/smt/active", "1");
  Write("/sys/fs/cgroup/cpu.max", "50000 100000");
  Write("/sys/class/power_supply/BAT0/status", "Discharging");
  Write("/proc/loadavg", "2.50 0.00 0.00 3/200 77");
  Write("/proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 50 kB");
  EXPECT_EQ(Hazards(), "governor turbo smt quota load battery memory ");
}

TEST_F(MachineTest, LayersOfVirtualisationAreNamed) {
  Write("/run/.containerenv", "");
  Write("/proc/cpuinfo", "flags : fpu hypervisor");
  Write("/sys/class/dmi/id/sys_vendor", "QEMU");
  EXPECT_EQ(Virtualisation(root_.path()), "a container in a virtual machine (QEMU)");
}

std::string ObjectionTo(std::initializer_list<Timing> runs) {
  CpuBoundCheck check;
  for (const Timing& run : runs) check.Add(run);
  return check.Objection();
}

TEST(CpuBoundCheck, SeesOneMoreWaitInEveryRun) {
  const auto with = [](std::initializer_list<int64_t> counts) {
    CpuBoundCheck check;
    for (const int64_t count : counts) check.Add({.waits = count});
    return check;
  };
  EXPECT_TRUE(with({2, 2, 2, 3, 2}).WaitsMoreOftenThan(with({1, 1, 9, 1, 1})));
  EXPECT_FALSE(with({2, 2, 1, 3, 2}).WaitsMoreOftenThan(with({1, 1, 1, 1, 1})));
  EXPECT_FALSE(with({2, 2}).WaitsMoreOftenThan(with({1, 1})));
}

TEST(CpuBoundCheck, AllowsTwoPercentAndOneBadRun) {
  const auto waiting = [](double seconds) {
    return Timing{.cpu_seconds = 1, .waiting_seconds = seconds};
  };
  EXPECT_EQ(ObjectionTo({waiting(0.019), waiting(0.019)}), "");
  EXPECT_EQ(ObjectionTo({waiting(0.021), waiting(0.021)}), "it sleeps or waits");
  EXPECT_EQ(ObjectionTo({waiting(5), waiting(0), waiting(0)}), "");
  EXPECT_EQ(ObjectionTo({waiting(5), waiting(0), waiting(0.05)}), "it sleeps or waits");
  EXPECT_NE(ObjectionTo({waiting(0)}), "");
  const Timing threads = {.cpu_seconds = 1, .parallel_seconds = 0.5};
  EXPECT_EQ(ObjectionTo({threads, threads}), "it uses several cores");
}

}  // namespace
}  // namespace perfstream
