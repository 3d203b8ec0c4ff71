// Reading and writing perfstream's results. C++17. See perfstream-api(3).
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace perfstream::results {

enum class Status { kSuccess, kFail, kSkip };
enum class Better { kLower, kHigher, kNeither };
enum class Grade { kPass, kWarn, kFail };

// What perfstream-check made of a metric.
struct Verdict {
  Grade grade = Grade::kPass;
  std::string reason{};
  std::optional<double> change{};  // in percent of the baseline
};

struct Metric {
  std::string name{};
  std::string unit{};
  std::vector<double> samples{};
  Better better = Better::kLower;
  bool gated = true;

  // These two are for reading: a Writer ignores changes to them.
  std::optional<double> median{};  // also where the tool gave a summary and no samples
  std::optional<Verdict> verdict{};
};

// One test, measured once.
struct Result {
  std::string test{};
  std::vector<Metric> metrics{};
  std::map<std::string, std::string> labels{};
  Status status = Status::kSuccess;  // of the measurement, whatever the verdicts
  std::string reason{};              // why it failed or was skipped

  // If `run` is empty, a Writer fills in both: all such results of one Writer are one run.
  std::string run{};
  std::uint64_t ordinal = 0;

  // All else that came with it, such as tags and logs, for a Writer to pass on.
  struct Rest;
  std::shared_ptr<const Rest> rest{};
};

// Every failure is a std::exception whose what() is for the user.
class Reader {
 public:
  explicit Reader(const std::string& path = "-");  // "-" is standard input
  ~Reader();

  // False at the end. Results that were merged come one by one. Throws at an error test, and if the
  // stream is missing, empty, damaged or cut; it may be called again, for the results after that.
  bool Next(Result& result);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class Writer {
 public:
  explicit Writer(
      const std::string& path = "-");  // "-" is standard output, unless it is a terminal
  ~Writer();

  void Write(const Result& result);
  // Without this the stream counts as cut, so that a program that dies does not pass.
  void Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace perfstream::results
#pragma GCC visibility pop
