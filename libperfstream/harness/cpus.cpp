#include "harness/cpus.h"

#include <sched.h>

#include <cstdint>
#include <set>
#include <string>

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {

std::vector<int> ParseCpus(std::string_view list) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) throw SystemError("--pin");
  std::set<int> cpus;
  for (const std::string_view range : Split(list.empty() ? " " : list, ',')) {
    const size_t dash = range.find('-');
    const int64_t first = ParseInteger(range.substr(0, dash)).value_or(-1);
    const int64_t last =
        dash == range.npos ? first : ParseInteger(range.substr(dash + 1)).value_or(-1);
    if (first < 0 || last < first)
      throw Error("--pin needs CPUs such as 3 or 0,2-3, not {}", Quote(list));
    for (int64_t cpu = first; cpu <= last; ++cpu) {
      if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &allowed)) {
        throw Error(
            "--pin: CPU {} is not one that this process may use; 'taskset -cp $$' lists them", cpu);
      }
      cpus.insert(static_cast<int>(cpu));
    }
  }
  return {cpus.begin(), cpus.end()};
}

}  // namespace perfstream
