#include "formats/common/crash.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "base/text.h"

namespace perfstream {
namespace {

enum class Sign {
  kNone,
  kPossible,
  kCertain,
  kSignalName,  // certain where a shell or make puts it, and otherwise an ordinary word
};

struct Mark {
  std::string_view text;  // of at least four bytes
  Sign sign;
};

constexpr Mark kMarks[] = {
    {"(core dumped)", Sign::kCertain},
    {"terminate called ", Sign::kCertain},
    {"terminating due to uncaught exception", Sign::kCertain},
    {"terminating with uncaught exception", Sign::kCertain},
    {"ERROR: AddressSanitizer", Sign::kCertain},
    {"Assertion `", Sign::kCertain},
    {"Segmentation fault: 11", Sign::kCertain},
    {"Abort trap: 6", Sign::kCertain},
    {"Killed: 9", Sign::kCertain},
    {"signal: killed", Sign::kCertain},
    {"Segmentation fault", Sign::kSignalName},
    {"Aborted", Sign::kSignalName},
    {"Killed", Sign::kSignalName},
    {"Terminated", Sign::kSignalName},
    {"Bus error", Sign::kSignalName},
    {"Illegal instruction", Sign::kSignalName},
    {"Floating point exception", Sign::kSignalName},
    {"' panicked at", Sign::kPossible},
    {") panicked at", Sign::kPossible},
    {"panic: ", Sign::kPossible},
    {"fatal error: ", Sign::kPossible},
    {"Traceback (most recent", Sign::kPossible},
    {"Exception in thread ", Sign::kPossible},
};

// dash prints the name alone, bash after "run.sh: line 3:  4711", and make after "[Makefile:2:
// bench]".
bool StandsAsSignal(std::string_view before, std::string_view after) {
  before = Trim(before);
  if (before.empty()) return Trim(after).empty();
  const bool after_process = before.back() >= '0' && before.back() <= '9';
  return (after_process && before.find(": line ") != before.npos) ||
         before.find(": *** [") != before.npos;
}

size_t HashOfFour(const char* bytes) {
  uint32_t four = 0;
  std::memcpy(&four, bytes, sizeof four);
  return four * 2654435761U >> 20;
}

// One pass over the line, since searching it for each mark would double the cost of reading a log.
Sign StrongestSign(std::string_view line) {
  static const std::array<bool, 4096> starts_mark = [] {
    std::array<bool, 4096> table{};
    for (const Mark& mark : kMarks) table[HashOfFour(mark.text.data())] = true;
    return table;
  }();
  Sign strongest = Sign::kNone;
  for (size_t at = 0; at + 4 <= line.size(); ++at) {
    if (!starts_mark[HashOfFour(line.data() + at)]) continue;
    for (const Mark& mark : kMarks) {
      if (!line.substr(at).starts_with(mark.text)) continue;
      if (mark.sign != Sign::kSignalName) {
        strongest = std::max(strongest, mark.sign);
      } else if (at < 1024 &&
                 StandsAsSignal(line.substr(0, at), line.substr(at + mark.text.size()))) {
        return Sign::kCertain;
      }
    }
  }
  return strongest;
}

}  // namespace

bool ReportsCrash(std::string_view line) { return StrongestSign(line) == Sign::kCertain; }

bool MayReportCrash(std::string_view line) { return StrongestSign(line) != Sign::kNone; }

}  // namespace perfstream
