// A result: one test, measured once. perfstream.proto explains each field. Members named
// `unknown_fields` carry what a later release wrote.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/doubt.h"
#include "base/packed_strings.h"
#include "model/labels.h"
#include "subunit/test_record.h"

namespace perfstream {

// The values are those of perfstream.proto.
enum class Status { kSuccess, kFail, kSkip, kXfail, kUxsuccess, kExists, kMissing };
enum class Role { kCandidate, kBaseline, kHistory, kReference };
enum class Better { kLower, kHigher, kNeither };
enum class Grade { kPass, kWarn, kFail };

// The words used in files and output. Parsing ignores case.
std::string_view Name(Status status);
std::string_view Name(Role role);
std::string_view Name(Better better);
std::string_view Name(Grade grade);
std::optional<Status> ParseStatus(std::string_view word);  // also "ok", "passed", "error"...
std::optional<Role> ParseRole(std::string_view word);
std::optional<Better> ParseBetter(std::string_view word);
std::optional<Grade> ParseGrade(std::string_view word);

// What the gate found. Files hold the word; perfstream-check(1) explains each.
enum class Finding {
  kUnknown,    // none, or a word from a later release
  kRegressed,  // graded fail or warn
  kImproved,
  kUnchanged,
  kNoisy,
  kAccepted,
  kOverBudget,
  kCreep,
  kNew,
  kMissing,
  kInvalid,
  kUngated,
  kUnsure,
  kWithinBudget,  // There is no baseline, but a budget holds.
  kIncomplete,    // Some of the runs lack it, or gave it an impossible value.
  kRedefined,     // The run and its baseline disagree on its direction or gating.
};
std::string_view Name(Finding finding);

struct Verdict {
  Grade grade = Grade::kPass;
  Finding finding = Finding::kUnknown;
  std::string unknown_finding;  // the word, where `finding` is kUnknown
  std::string reason;
  std::optional<double> baseline;
  std::optional<double> value;
  std::string statistic;
  std::optional<double> change;  // percent
  std::optional<double> low;
  std::optional<double> high;
  uint64_t baseline_runs = 0;
  Labels baseline_labels;
  std::string remedy;
  std::vector<std::string> accepted;
  uint64_t baseline_commits = 0;
  std::optional<double> unseen;  // percent
  std::string policy_file;
  std::string unknown_fields;

  std::string_view FindingWord() const;
  void SetFinding(std::string_view word);
};

struct Summary {
  struct Percentile {
    double rank;  // 0 to 100
    double value;
    std::string unknown_fields;
  };

  uint64_t n = 0;
  std::optional<double> median;
  std::optional<double> mean;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> stddev;
  std::vector<Percentile> percentiles;
  std::string unknown_fields;
};

class RunPool;

struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::kLower;
  std::vector<double> samples;
  std::shared_ptr<const Summary> summary;
  bool gated = true;
  std::shared_ptr<const Verdict> verdict;
  double resolution = 0;
  std::string unknown_fields;
  // Not encoded: a Merger leaves the parts' samples here, so that nobody decodes them again.
  std::shared_ptr<const RunPool> pool;

  bool measured() const { return !samples.empty() || summary != nullptr; }
};

struct Selection {
  std::vector<std::string> tests;
  std::vector<std::string> excluded_tests;
  std::vector<std::string> metrics;
  std::vector<Label> labels;
  std::string unknown_fields;
};

struct Scope {
  std::string suite;
  std::vector<Selection> selections;
  std::string shard;
  std::string unknown_fields;
};

struct Cause {
  std::string function;
  std::string file;
  uint64_t line = 0;
  double change = 0;
  bool significant = false;
  bool blamed = false;
  std::string spent_in;
  std::vector<std::string> diff;
  bool in_project = false;
  std::string unknown_fields;
};

struct Explanation {
  std::string unit;
  double baseline = 0;
  double value = 0;
  std::vector<Cause> causes;
  std::vector<std::string> notes;
  std::string stacks;
  std::string unknown_fields;
};

// Also stands for a marker, an error test, another tool's test, or several merged results. Code
// that wants single results calls ForEachPart (model/parts.h).
struct Result {
  std::string test;
  Status status = Status::kSuccess;
  std::string reason;  // why it failed or was skipped
  Labels labels;
  std::vector<Metric> metrics;
  std::string run;
  uint64_t ordinal = 0;
  std::string suite;
  std::string origin;
  Role role = Role::kCandidate;
  PackedStrings parts;
  std::shared_ptr<const Scope> scope;
  std::string round;
  std::string former_test;
  std::vector<Doubt> doubts;
  std::vector<Verdict> overall;
  std::vector<std::string> profiles;
  std::shared_ptr<const Explanation> explanation;
  subunit::Envelope envelope;  // without the attachments and tag that the fields above stand for
  std::string unknown_fields;

  bool IsMarker() const;
  // An error test or an unfinished marker: the pipeline is broken.
  bool IsError() const;
  // Neither a marker, an error test nor a mere listing.
  bool IsTest() const;
  // Another tool's test, with nothing of ours attached.
  bool IsForeign() const;
  bool MeasurementFailed() const { return status == Status::kFail || status == Status::kUxsuccess; }
  // The worst of its verdicts and doubts; kFail if the measurement failed.
  Grade WorstGrade() const;
  const Metric* FindMetric(std::string_view name) const;
};

// "name(key=value,key=value)", in the order given.
std::string TestId(std::string_view name, const std::vector<Label>& parameters);

struct ParsedTestId {
  std::string name;
  std::vector<Label> parameters;  // empty, and all of the id in `name`, if it has no such list
};
ParsedTestId ParseTestId(std::string_view id);

Result ErrorTest(std::string_view message);
std::string NewMarkerId();

void AttachText(Result& result, std::string name, std::string_view text);

// The reason and any attached text, such as a traceback or a log.
std::string FailureText(const Result& result);

}  // namespace perfstream
