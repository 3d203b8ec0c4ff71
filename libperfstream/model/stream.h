// Reading and writing streams of results.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/io.h"
#include "model/result.h"

namespace perfstream {

// What a stream held, for the exit status.
struct Outcome {
  size_t tests = 0;
  bool warned = false;
  bool failed = false;
  bool unsure = false;  // Some verdict looks worse, and another run would settle it.
  bool broken = false;  // an error test or an unfinished marker
  std::string error;    // the reason of the first of those

  void Add(const Result& result);
};

// Trouble never throws. An input that is missing, empty, cut or damaged becomes an error test
// among the results, so that it travels on and nothing is lost.
class ResultReader {
 public:
  explicit ResultReader(std::vector<std::string> files);  // none means standard input
  explicit ResultReader(Input input);

  // Reuses the memory of `result`. Yields markers and error tests too.
  bool Next(Result& result);

  const Outcome& outcome() const { return outcome_; }
  // Whether this reader met trouble itself, as opposed to passing on an earlier program's.
  bool troubled() const { return troubled_; }
  // The listener hears the message of each such trouble, as it is met.
  using Listener = std::function<void(std::string_view message)>;
  void OnTrouble(Listener listener) { listener_ = std::move(listener); }

  // Takes a stream of sound markers alone for an answer, not for trouble.
  void AllowEmpty() { allow_empty_ = true; }

  // Given the start of an input that is no subunit, says what to do about it.
  using Advisor = std::function<std::string(std::string_view start)>;
  void SetAdvisor(Advisor advisor) { advisor_ = std::move(advisor); }

 private:
  bool NextOrThrow(Result& result);
  void OpenInput();
  void RefuseEmptyInput();
  void CloseInput();

  std::deque<std::string> files_;
  std::unique_ptr<Input> input_;
  std::unique_ptr<subunit::TestSource> source_;
  subunit::TestRecord record_;
  std::string advice_;
  size_t records_in_input_ = 0;
  size_t tests_in_input_ = 0;
  size_t errors_in_input_ = 0;
  bool allow_empty_ = false;
  Advisor advisor_;
  Listener listener_;
  Outcome outcome_;
  bool troubled_ = false;
};

// Keeps a marker open from its first packet until Finish, so that a cut stream cannot pass.
class ResultWriter {
 public:
  explicit ResultWriter(Output* output);  // without one, only the watcher sees the results

  void Write(const Result& result);
  void Flush();

  // What a producer meant to measure, and on which machine if it knows. Any time before Finish.
  void SetScope(Scope scope, Labels machine = {});
  // For the marker. Any time before Finish.
  void SetDoubts(std::vector<Doubt> doubts) { marker_.doubts = std::move(doubts); }
  void SetOverall(std::vector<Verdict> overall) { marker_.overall = std::move(overall); }
  void Watch(std::function<void(const Result&)> watcher) { watcher_ = std::move(watcher); }

  // Closes the marker and flushes.
  void Finish();

  const Outcome& outcome() const { return outcome_; }

 private:
  Output* output_;
  Result marker_;
  std::function<void(const Result&)> watcher_;
  Outcome outcome_;
};

// One result's packets alone, without a marker, for keeping it whole. A reader reads them back.
void AppendResult(const Result& result, std::string& out);

}  // namespace perfstream
