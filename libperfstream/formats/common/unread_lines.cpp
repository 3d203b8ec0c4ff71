#include "formats/common/unread_lines.h"

#include "base/text.h"
#include "formats/common/crash.h"

namespace perfstream {
namespace {

constexpr size_t kMaxLinesNamed = 5;

}  // namespace

void UnreadLines::Add(std::string_view line) {
  Warn("this is left out, although it looks like a result or a failure", line);
}

void UnreadLines::AddIfCrash(std::string_view line) {
  if (MayReportCrash(line)) Warn("a program seems to have died, so results may be lacking", line);
}

void UnreadLines::Warn(std::string_view problem, std::string_view line) {
  if (++count_ <= kMaxLinesNamed) {
    doubts_.Warn(lines_.ErrorHere(fmt::format("{}: {}", problem, Quote(Trim(line)))).what());
  } else if (count_ == kMaxLinesNamed + 1) {
    doubts_.Warn(lines_.ErrorHere("this and any later such lines are left out too").what());
  }
}

}  // namespace perfstream
