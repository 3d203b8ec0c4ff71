// Feeds a log to scanners: one for the log itself, and in the log of `ctest -V` one for each test.
//
// CTest's framing is followed here and not by a file of rules, because under -j the tests' lines
// interleave, and a rule's `after` must still see only the previous line of its own test.
#include <re2/re2.h>

#include <deque>
#include <map>

#include "base/lines.h"
#include "base/number.h"
#include "base/text.h"
#include "base/utf8.h"
#include "formats/common/unread_lines.h"
#include "formats/log/log_rules.h"
#include "formats/log/log_scanner.h"

namespace perfstream {
namespace {

constexpr size_t kTailLines = 20;
constexpr size_t kMaxTailLineBytes = 500;
constexpr size_t kMaxWaitingResults = 4096;

// A test that CTest has started. Its results wait for its status.
struct RunningTest {
  std::string name;
  uint64_t attempt = 0;
  std::unique_ptr<LogScanner> scanner;
  std::vector<std::pair<Result, uint64_t>> results;
  std::deque<std::string> tail;
  bool in_preamble = true;

  // CTest prints the command and its environment before the test's own output.
  bool IsPreamble(std::string_view line) {
    if (!in_preamble) return false;
    if (line.starts_with("Test command:") || line.starts_with("Working Directory:") ||
        line.starts_with("Environment variable") ||
        (line.starts_with(' ') && line.find('=') != std::string_view::npos)) {
      return true;
    }
    in_preamble = false;
    return line.starts_with("Test timeout ");
  }
};

class LogReader {
 public:
  LogReader(const RuleSet& rules, const LogListeners& listeners, Input& input, ResultSink& sink)
      : rules_(rules),
        listeners_(listeners),
        lines_(input),
        sink_(sink),
        unread_(lines_, sink.doubts()),
        scanner_(rules, "", sink.doubts(),
                 [this](Result result, uint64_t run) { Emit(std::move(result), run); }) {}

  void Read() {
    std::string scratch;
    for (std::string_view raw; lines_.Next(raw);) {
      if (listeners_.line) listeners_.line(raw);
      const std::string_view line = CleanLogLine(raw, scratch);
      if (!FollowCTest(line)) Scan(scanner_, line);
    }
    while (!running_.empty()) {
      FinishTest(running_.begin()->first, Status::kFail, "the log ends before this test does");
    }
    scanner_.Finish();
    if (first_error_) throw Error(*first_error_);
    if (awaits_summary_) throw lines_.ErrorHere("the log ends before CTest's summary");
    if (!found_ && lines_.number() > 0) {
      throw Error("{}: no results; no rule found a figure in its {}{}", lines_.name(),
                  Count(lines_.number(), "line"),
                  attempts_.empty() ? "" : "; CTest shows its tests' output only with -V");
    }
  }

 private:
  void Emit(Result result, uint64_t run) {
    found_ = found_ || !result.metrics.empty() || result.status != Status::kSuccess;
    sink_.Add(std::move(result), run);
  }

  // A bad figure does not stop the reading, which would lose the rest of the log.
  void Scan(LogScanner& scanner, std::string_view line) {
    std::string explanation;
    try {
      const bool maybe_cut =
          !lines_.terminated() && line.find_last_of("0123456789.") + 1 == line.size();
      const LogScanner::Outcome outcome =
          scanner.Scan(line, listeners_.explanation || maybe_cut ? &explanation : nullptr);
      if (outcome == LogScanner::Outcome::kLeftOut) unread_.Add(line);
      // CTest itself says whether a test crashed.
      if (outcome == LogScanner::Outcome::kUnmatched && &scanner == &scanner_)
        unread_.AddIfCrash(line);
      if (maybe_cut && !explanation.empty()) {
        sink_.doubts().Warn(
            lines_.ErrorHere("the log ends within this line, so its figure may be cut").what());
      }
    } catch (const Error& error) {
      if (!first_error_) first_error_ = lines_.ErrorHere(error.what());
    }
    if (listeners_.explanation && !explanation.empty()) {
      listeners_.explanation(lines_.ErrorHere(fmt::format("{}\n   {}", line, explanation)).what());
    }
  }

  // Returns false for a line that is outside CTest's part of the log.
  bool FollowCTest(std::string_view line) {
    if (in_ctest_ && ScanTestOutput(line)) return true;
    if (line.starts_with("Test project ")) {
      announced_ = true;
      numbers_.clear();
    }
    if (!in_ctest_ && line.starts_with("test ") && ParseInteger(line.substr(5))) announced_ = true;
    if (!announced_) return false;

    static const RE2 start(R"( *Start +(\d+): (.+?)(?: \(run \d+/\d+\))? *)");
    static const RE2 status(
        R"( *(?:\d+/\d+)? *Test +#(\d+): (.+?) \.*(?:   (Passed)|\*\*\*)(.*?)(?: +[\d.]+ sec)? *)");
    const re2::StringPiece text(line.data(), line.size());
    int64_t number = 0;
    std::string name, passed, reason;
    if (RE2::FullMatch(text, start, &number, &name)) {
      StartTest(number, name);
    } else if (RE2::FullMatch(text, status, &number, &name, &passed, &reason)) {
      if (!running_.contains(number)) StartTest(number, name);
      const bool skipped = reason == "Skipped" || reason == "Not Run (Disabled)";
      FinishTest(number,
                 !passed.empty() ? Status::kSuccess
                 : skipped       ? Status::kSkip
                                 : Status::kFail,
                 "CTest: " + reason.substr(0, reason.find(" Regex=[")));
    } else if (line.find("% tests passed") != std::string_view::npos) {
      awaits_summary_ = false;
    } else if (line.starts_with("Total Test time")) {
      in_ctest_ = announced_ = false;
      return true;
    }
    return in_ctest_;
  }

  // "NUMBER: OUTPUT", where the number alone says whose line it is.
  bool ScanTestOutput(std::string_view line) {
    const size_t colon = line.find_first_not_of("0123456789");
    if (colon == std::string_view::npos || line[colon] != ':') return false;
    const auto entry = running_.find(ParseInteger(line.substr(0, colon)).value_or(-1));
    if (entry == running_.end()) {
      if (colon > 0) unread_.Add(line);
      return false;
    }
    line.remove_prefix(colon + 1);
    Consume(line, " ");
    RunningTest& test = entry->second;
    if (test.IsPreamble(line)) return true;
    if (test.tail.size() == kTailLines) test.tail.pop_front();
    test.tail.emplace_back(line.substr(0, kMaxTailLineBytes));
    Scan(*test.scanner, line);
    if (test.results.size() > kMaxWaitingResults) EmitResults(test);
    return true;
  }

  void StartTest(int64_t number, const std::string& name) {
    if (running_.contains(number)) FinishTest(number, Status::kFail, "the test never finished");
    in_ctest_ = awaits_summary_ = true;
    if (numbers_.try_emplace(name, number).first->second != number) {
      sink_.doubts().Warn(
          lines_
              .ErrorHere("two tests are named " + Quote(name) +
                         ", and their figures are pooled; rename one, or use ctest-to-subunit")
              .what());
    }
    RunningTest& test = running_[number];
    test.name = name;
    test.attempt = attempts_[name]++;
    test.scanner = std::make_unique<LogScanner>(rules_, name, sink_.doubts(),
                                                [&test](Result result, uint64_t run) {
                                                  test.results.emplace_back(std::move(result), run);
                                                });
  }

  void FinishTest(int64_t number, Status status, const std::string& reason) {
    RunningTest& test = running_.at(number);
    test.scanner->Finish();
    if (test.results.empty()) test.results.emplace_back(Result{.test = test.name}, 0);
    for (auto& [result, run] : test.results) {
      if (status != Status::kSuccess && result.status != status) {
        result.status = status;
        result.reason = reason;
      }
      if (result.status == Status::kFail && !test.tail.empty()) {
        AttachText(result, "output", ValidUtf8(Join({test.tail.begin(), test.tail.end()}, "\n")));
      }
    }
    EmitResults(test);
    running_.erase(number);
  }

  void EmitResults(RunningTest& test) {
    for (auto& [result, run] : test.results) {
      if (result.test != test.name) result.origin = test.name;
      Emit(std::move(result), test.attempt << 32 | run);
    }
    test.results.clear();
  }

  const RuleSet& rules_;
  const LogListeners& listeners_;
  LineReader lines_;
  ResultSink& sink_;
  UnreadLines unread_;
  LogScanner scanner_;
  std::optional<Error> first_error_;
  bool found_ = false;

  bool announced_ = false;  // so that another program's "Start 1: ..." is not taken for CTest's
  bool in_ctest_ = false;
  bool awaits_summary_ = false;
  std::map<int64_t, RunningTest> running_;
  std::map<std::string, int64_t> numbers_;  // of the tests in this call of CTest
  std::map<std::string, uint64_t> attempts_;
};

}  // namespace

std::vector<Result> ReadTestOutput(const LogRules& rules, const std::string& test,
                                   std::string_view output, Doubts& doubts) {
  std::vector<Result> results;
  LogScanner scanner(rules.set(), test, doubts, [&](Result result, uint64_t /*run*/) {
    if (result.test != test) result.origin = test;
    results.push_back(std::move(result));
  });
  Input input = Input::FromBytes(std::string(output), "output of " + test);
  LineReader lines(input);
  UnreadLines unread(lines, doubts);
  std::string scratch;
  for (std::string_view line; lines.Next(line);) {
    try {
      line = CleanLogLine(line, scratch);
      if (scanner.Scan(line, nullptr) == LogScanner::Outcome::kLeftOut) unread.Add(line);
    } catch (const Error& error) {
      throw lines.ErrorHere(error.what());
    }
  }
  scanner.Finish();
  return results;
}

void ReadLog(const LogRules& rules, const LogListeners& listeners, Input& input, ResultSink& sink) {
  LogReader(rules.set(), listeners, input, sink).Read();
}

}  // namespace perfstream
