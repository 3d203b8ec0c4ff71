#include "harness/repeat.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/text.h"
#include "model/selection.h"
#include "model/stream.h"

namespace perfstream {
namespace {

bool IsUnsureOrFailed(const Verdict& verdict) {
  return verdict.finding == Finding::kUnsure || verdict.grade == Grade::kFail;
}

struct Wanted {
  std::set<std::string> cases;
  bool all = false;  // The suite's mean is in doubt, and every test has a part in that.
};

Wanted ReadWanted(const std::string& file) {
  Wanted wanted;
  bool judged = false;
  const VerdictSelector unsure_or_failed({std::string("unsure"), std::string("fail")});
  ResultReader reader({file});
  for (Result result; reader.Next(result);) {
    if (result.IsError()) throw Error("--again: {} is a broken run: {}", file, result.reason);
    wanted.all = wanted.all || std::ranges::any_of(result.overall, IsUnsureOrFailed);
    if (!result.IsTest()) continue;
    judged =
        judged || std::ranges::any_of(result.metrics, [](auto& m) { return m.verdict != nullptr; });
    if (unsure_or_failed.Selects(result)) wanted.cases.insert(CaseIdOf(result));
  }
  if (!wanted.cases.empty() || wanted.all) return wanted;
  if (!judged)
    throw Error("--again: {} holds no verdicts; give it what perfstream-check wrote", file);
  throw Error("--again: no test in {} is unsure or failed, so there is nothing to run", file);
}

}  // namespace

void KeepUnsureAndFailed(const std::string& file, Plan& plan, Doubts& doubts) {
  Wanted wanted = ReadWanted(file);
  if (wanted.all) return;
  std::erase_if(plan.cases, [&](const Case& one) { return wanted.cases.erase(one.id) == 0; });
  if (!wanted.cases.empty()) {
    const std::string others =
        fmt::format("{} that {} finds unsure or failed, such as {}",
                    Count(wanted.cases.size(), "test"), file, Quote(*wanted.cases.begin()));
    if (plan.cases.empty()) throw Error("--again: the chosen tests do not include the {}", others);
    doubts.Note("the chosen tests do not include " + others);
  }
  Selection& selection = plan.scope.selections.emplace_back();
  for (const Case& one : plan.cases) selection.tests.push_back(GlobEscape(one.id));
}

}  // namespace perfstream
