#include "v1/writer.h"

#include <subunit/child.h>

#include <cerrno>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "base/utf8.h"
#include "base/workflow_commands.h"
#include "model/explanation_text.h"
#include "model/verdict_text.h"

namespace perfstream {
namespace {

// Buildbot breaks a line of over 4096 characters in two.
constexpr size_t kMaxNameWidth = 2000;

// libsubunit prints by itself, so the text does not pass StandardOutput(), which would do this.
std::string WithoutCommands(std::string_view text) { return WorkflowCommandEscaper().Escape(text); }

std::string NameOf(const Result& result) {
  if (Trim(result.test).empty()) return "unnamed";
  // A name follows a keyword on its line, so it may begin with "::".
  return WithoutCommands("-" + Abbreviate(Printable(result.test), kMaxNameWidth)).substr(1);
}

// libsubunit does not quote the bracket that would end the details early.
std::string Details(const std::string& text) {
  return ReplaceAll("\n" + WithoutCommands(PrintableLines(Trim(text))), "\n]", "\n ]").substr(1) +
         "\n";
}

// libsubunit has no call for a pass with tags or text. Indented, the text cannot be taken for the
// protocol, and Buildbot shows it in the step's warnings.
void PrintWarning(const std::string& name, const Result& result) {
  const std::string text =
      name + "\n" + PrintableLines(Trim(VerdictText(result) + WhyText(result)));
  std::printf("tags: perf-warn\n  %s\n", ReplaceAll(WithoutCommands(text), "\n", "\n  ").c_str());
}

std::string FailureDetails(const Result& result) {
  std::string text = VerdictText(result) + WhyText(result) + FailureText(result);
  if (text.empty()) text = result.status == Status::kUxsuccess ? "unexpected success" : "failed";
  const Labels machine = result.labels.Configuration();
  return Details(machine.empty() ? text : fmt::format("{}\n{}", Trim(text), machine.ToString()));
}

}  // namespace

void WriteV1(const Result& result) {
  if (!result.IsError() && (!result.IsTest() || result.role != Role::kCandidate)) return;
  const std::string name = NameOf(result);
  const Grade grade = result.WorstGrade();
  subunit_test_start(name.c_str());
  if (result.IsError()) {
    subunit_test_error(name.c_str(), FailureDetails(result).c_str());
  } else if (grade == Grade::kFail) {
    subunit_test_fail(name.c_str(), FailureDetails(result).c_str());
  } else {
    if (grade == Grade::kWarn) PrintWarning(name, result);
    if (result.status == Status::kSkip || result.status == Status::kMissing) {
      std::string reason = Details(result.reason);
      reason.pop_back();  // this call alone adds a newline in any case
      subunit_test_skip(name.c_str(), reason.c_str());
    } else {
      subunit_test_pass(name.c_str());
    }
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  if (errno == EPIPE) throw ClosedPipe();
  throw SystemError("cannot write standard output");
}

}  // namespace perfstream
