// Gathers the figures of a log into results, since later lines may add to one or fail it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/result.h"

namespace perfstream {

// What a second figure for one metric of one test is.
enum class Repeat { kSamples, kRuns, kMetrics };

// A figure that a tool worked out from samples that it does not show.
struct SummaryField {
  enum { kCount, kMedian, kMean, kMin, kMax, kStddev, kPercentile } kind = kMedian;
  double rank = 0;

  static std::optional<SummaryField> Parse(std::string_view word);
};

struct Measurement {
  std::string metric;
  std::string unit;
  double value = 0;
  std::optional<Better> better;
  bool gated = true;
  std::optional<SummaryField> field;
  Repeat repeat = Repeat::kSamples;
};

class HeldResults {
 public:
  // `run` counts the runs of that test.
  using Consumer = std::function<void(Result result, uint64_t run)>;
  explicit HeldResults(Consumer consumer) : consumer_(std::move(consumer)) {}

  // Throws if the unit does not convert to that of the metric's earlier figures.
  void Add(const std::string& test, const Labels& labels, Measurement measurement);

  // The first reason for a status is kept, and a skip never hides a failure.
  void SetStatus(const std::string& test, const Labels& labels, Status status,
                 std::string_view reason);
  // Of all that are held or added before EndRuns; if there are none, of `fallback`.
  void SetStatusOfAll(Status status, std::string_view reason, const std::string& fallback,
                      const Labels& labels);

  // Lets go of all. A test that is heard of again is then another run.
  void EndRuns();

 private:
  struct Held {
    Result result;
    std::vector<std::optional<Summary>> summaries;  // beside result.metrics
    std::unordered_map<std::string, size_t> places;
    uint64_t run = 0;
  };
  struct Counter {
    uint64_t count = 0;
    uint64_t era = 0;
  };

  Held& Find(const std::string& test, const Labels& labels);
  uint64_t CountRepeats(const Held& held, const Measurement& measurement);
  void Release(Held& held);
  void ReleaseAll();

  Consumer consumer_;
  std::vector<Held> held_;
  std::unordered_map<uint64_t, size_t> places_;
  size_t figures_ = 0;
  Result of_all_;     // the status of all, and the fallback's id and labels
  uint64_t era_ = 0;  // how often EndRuns was called
  // These two outlast what is held, so they keep only hashes.
  std::unordered_map<uint64_t, Counter> runs_;
  std::unordered_map<uint64_t, Counter> repeats_;
};

}  // namespace perfstream
