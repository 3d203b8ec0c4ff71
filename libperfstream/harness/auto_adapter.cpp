#include "harness/auto_adapter.h"

#include <set>

#include "base/text.h"
#include "harness/case_runner.h"

namespace perfstream {

void ChooseAdapters(const std::vector<PreparedVersion*>& versions, std::vector<Case>& cases,
                    Progress& progress) {
  for (Case& subject : cases) {
    if (subject.test->adapter.words != std::vector<std::string>{"auto"}) continue;
    Test test = *subject.test;
    const auto once = std::make_shared<Test>(test);
    once->warmups = 0;
    const Case trial = {once, subject.parameters, subject.id};
    std::set<std::string> adapters;
    for (PreparedVersion* version : versions) {
      MarkerAdditions unused;
      CaseRunner runner(*version, trial, Role::kCandidate, unused);
      try {
        runner.Prepare(false);
        adapters.insert(runner.FindAdapter().value_or(""));
      } catch (const Failure&) {
        continue;  // The runs proper will report it.
      }
      if (adapters.contains("")) break;
    }
    test.adapter = Invocation::OfScript(adapters.size() == 1 ? *adapters.begin() : "");
    if (!test.adapter.empty()) {
      test.steady = false;
      progress.Log(fmt::format("{} prints its own results, which {} reads", Quote(subject.id),
                               test.adapter.script));
    }
    subject.test = std::make_shared<const Test>(std::move(test));
  }
}

}  // namespace perfstream
