#include "model/mark.h"

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"

namespace perfstream {

std::string_view Name(TriageState state) {
  constexpr std::string_view kWords[] = {"open", "known", "accepted", "noise", "fixed"};
  return kWords[static_cast<size_t>(state)];
}

std::optional<TriageState> ParseMarkedState(std::string_view word) {
  using enum TriageState;
  for (const TriageState state : {kOpen, kKnown, kAccepted, kNoise}) {
    if (Name(state) == word) return state;
  }
  return std::nullopt;
}

std::string MarkProblem(const Mark& mark) {
  if (mark.test.empty() || mark.place.empty()) return "a mark needs a test and a commit";
  for (const std::string* text : {&mark.note, &mark.link, &mark.who}) {
    if (text->size() > kMaxMarkTextBytes) {
      return fmt::format("a mark's note, link and name may each have {} bytes", kMaxMarkTextBytes);
    }
  }
  for (const std::string* text :
       {&mark.project, &mark.test, &mark.metric, &mark.place, &mark.note, &mark.link, &mark.who}) {
    if (ValidUtf8(*text) != *text) return Quote(*text) + " is not UTF-8 text";
  }
  return mark.link.empty() || IsWebAddress(mark.link)
             ? ""
             : "a mark's link must be an http:// or https:// address";
}

}  // namespace perfstream
