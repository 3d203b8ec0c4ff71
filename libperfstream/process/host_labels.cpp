// The half of provenance.h that is about the machine.

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/text.h"
#include "process/ci.h"
#include "process/provenance.h"

namespace perfstream {
namespace {

// The value of the first of `keys` that a file of "key: value" or "key=value" lines has.
std::string Fact(const std::string& path, char separator,
                 std::initializer_list<std::string_view> keys) {
  const std::string text = ReadFileIfAny(path).value_or("");
  for (const std::string_view key : keys) {
    for (const std::string_view line : Split(text, '\n')) {
      const size_t at = line.find(separator);
      if (at == line.npos || Trim(line.substr(0, at)) != key) continue;
      const std::vector<std::string_view> words = Words(line.substr(at + 1));
      return ReplaceAll(Join({words.begin(), words.end()}, " "), "\"", "");
    }
  }
  return "";
}

// Docker and Podman name a container's host after its id.
bool IsContainerId(std::string_view name) {
  return name.size() == 12 && name.find_first_not_of("0123456789abcdef") == name.npos;
}

std::string Slug(std::string_view text) {
  std::string key = ReplaceAll(ReplaceAll(Lower(text), "(r)", ""), "(tm)", "");
  key = ReplaceAll(LabelKey(key.substr(0, key.find('@'))), "_", " ");
  const std::vector<std::string_view> words = Words(key);
  return Join({words.begin(), words.end()}, "-");
}

}  // namespace

std::vector<Label> HostLabels() {
  utsname system{};
  uname(&system);
  const std::string cpu = Fact("/proc/cpuinfo", ':', {"model name", "Hardware", "cpu", "CPU part"});
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  // Rounded up, since what the kernel keeps for itself varies from boot to boot.
  const double gibibytes =
      std::ceil(static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 0x1p30);

  CiMachine machine = CurrentCiMachine();
  if (machine.name.empty()) machine.name = system.nodename;
  if (machine.service.empty() && IsContainerId(machine.name)) machine.service = "container";
  const bool throw_away = !machine.service.empty();
  const std::string hardware =
      Slug(fmt::format("{} {} {}-core {}", machine.service, system.machine, cores, cpu));

  return {{std::string(label::kHost), throw_away ? hardware : machine.name},
          {std::string(label::kRunner), throw_away ? machine.name : ""},
          {"cpu", cpu},
          {"cores", std::to_string(cores)},
          {"memory", fmt::format("{} GiB", gibibytes)},
          {"os", Fact("/etc/os-release", '=', {"PRETTY_NAME", "NAME"})},
          {"arch", system.machine},
          {"kernel", system.release}};
}

}  // namespace perfstream
