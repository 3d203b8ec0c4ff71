#include "ci/host_labels.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/files.h"
#include "base/text.h"
#include "ci/service.h"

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

struct Runner {
  std::string name;      // the service's own for it, if that is better than the host name
  std::string provider;  // set if the machine is thrown away after the job
};

Runner CurrentRunner() {
  const CiService service = CurrentCiService();
  const bool pod = !Environment("KUBERNETES_SERVICE_HOST").empty();
  if (service == CiService::kGitHub) {
    const bool own = Environment("RUNNER_ENVIRONMENT") == "self-hosted" && !pod;
    return {Environment("RUNNER_NAME"), own ? "" : "github"};
  }
  if (service == CiService::kGitLab) {
    return {"", Environment("CI_SHARED_ENVIRONMENT") == "true" && !pod ? "" : "gitlab"};
  }
  if (service == CiService::kJenkins) {
    const std::string node = Environment("NODE_NAME");
    return {node == "built-in" || node == "master" ? "" : node, pod ? "jenkins" : ""};
  }
  return {Environment("BUILDBOT_WORKERNAME"), pod ? "kubernetes" : ""};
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

  Runner machine = CurrentRunner();
  if (machine.name.empty()) machine.name = system.nodename;
  if (machine.provider.empty() && IsContainerId(machine.name)) machine.provider = "container";
  const bool throw_away = !machine.provider.empty();
  const std::string hardware =
      Slug(fmt::format("{} {} {}-core {}", machine.provider, system.machine, cores, cpu));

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
