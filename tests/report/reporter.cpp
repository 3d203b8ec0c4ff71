// Uses the reporting header in the way that its argument names.
#include "../../libperfstream/include/perfstream/report.h"

#include <clocale>
#include <limits>
#include <thread>

namespace {

void ReportEachForm() {
  perfstream::report("one", 0.1);
  perfstream::report("many", {1.5, 1.0 / 3, 2e-9});
  perfstream::report("one", "speed", 812, "MB/s");
  perfstream::report("a \"<b>\" & \\ \n \xc2\xb5 \xff", "quality", {41.5, 42.5}, "dB", "higher");
}

void ReportOddities() {
  perfstream::report("nan", std::numeric_limits<double>::quiet_NaN());
  perfstream::report("empty", std::vector<double>());
  perfstream::report("", 1);
  perfstream::report("upwards", "score", 1, "", "up");
}

void ReportFromThreads() {
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([] {
      for (int i = 0; i < 20; ++i) perfstream::report("long", std::vector<double>(1000, 1.0 / 3));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string use = argc > 1 ? argv[1] : "";
  if (std::setlocale(LC_ALL, "") == nullptr) return 1;
  if (use == "comma" && *std::localeconv()->decimal_point != ',') return 1;
  if (use == "oddities") {
    ReportOddities();
  } else if (use == "threads") {
    ReportFromThreads();
  } else if (use == "timer") {
    const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); };
    perfstream::report("nap", perfstream::measure(nap, 3));
  } else {
    ReportEachForm();
  }
}
