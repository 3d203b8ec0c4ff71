#include "harness/host_description.h"
#include "base/files.h"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace perfstream
