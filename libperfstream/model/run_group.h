// The results of one measurement, while a Merger gathers them into one merged result.
//
// Each result is kept as its encoded bytes, a "part", so that it can be given back whole, unknown
// fields included. Keeping a Result for each would cost several allocations and many times the
// memory, and keeping only the samples would lose the runs' own labels.
#pragma once

#include <memory_resource>
#include <unordered_map>

#include "model/result.h"
#include "model/runs.h"

namespace perfstream {

// Parts are written one after another, whatever their group, which spares the processor's cache.
using Arena = std::pmr::monotonic_buffer_resource;

// Equal for results with one run, ordinal and configuration, and 0 without a run. Such results are
// copies if their ContentHash is equal too.
uint64_t IdentityOf(const Result& result, uint64_t run_hash);

class RunGroup {
 public:
  explicit RunGroup(Result first) : merged_(std::move(first)) {}

  void Add(const Result& result, Arena& arena);
  const std::string& problem() const { return problem_; }

  Result Finish() &&;

 private:
  // In the arena, its encoded bytes come straight after it.
  struct Part {
    uint64_t identity;
    size_t size;
    // Most results are one sample of the first metric, and then need not be decoded again.
    uint64_t run_hash;
    std::optional<double> only_sample;

    std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), size}; }
  };

  void AddPart(const Result& result, Arena& arena);
  void DropCopies();

  // Returns each metric's samples.
  std::vector<RunPool> UnpackParts();

  // Keeps those that agree, and the latest time.
  void AddLabels(const Labels& labels);
  Metric* Find(const std::string& name);
  void AddMetric(const Metric& metric);
  void AddEnvelope(const subunit::Envelope& from);

  Result merged_;
  std::vector<const Part*> parts_;
  size_t part_bytes_ = 0;
  std::unordered_map<std::string, size_t> metric_index_;
  size_t indexed_ = 0;
  Labels latest_labels_;
  std::unordered_map<std::string, size_t> attachment_names_;  // to a hash of the contents
  std::string problem_;
};

}  // namespace perfstream
