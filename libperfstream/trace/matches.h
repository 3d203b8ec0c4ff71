// The events that match a pattern, reduced to what a metric needs of them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "trace/ctf.h"
#include "trace/notes.h"
#include "trace/rules.h"

namespace perfstream {

constexpr size_t kMaxKeysOfEvent = size_t{1} << 20;

// Joins the parts of a key.
uint64_t MixKey(uint64_t key, uint64_t part);

// Some fields of each match, hashed together. An array gives a key for each of its elements.
class KeyColumn {
 public:
  explicit KeyColumn(std::vector<std::string> fields = {}) : fields_(std::move(fields)) {}

  void Add(const TraceEvent& event, const EventPattern& pattern);
  std::span<const uint64_t> Of(size_t match) const;

 private:
  std::vector<std::string> fields_;
  std::vector<uint64_t> keys_;
  std::vector<size_t> starts_ = {0};
  std::vector<FieldValue> scratch_;
};

class Matches {
 public:
  struct Match {
    uint64_t position;  // in the trace
    int64_t time;
    int64_t pid;
  };

  // Throws if the pattern names an unknown process.
  Matches(const EventPattern& wanted, const TraceNotes& notes);

  const std::vector<int64_t>& pids() const { return pids_; }

  // For an event whose name matches. Throws if it lacks a field that is needed.
  void Consider(const TraceEvent& event, uint64_t position);

  EventPattern pattern;
  bool declared = false;  // whether the trace knows an event of that name
  bool untimed = false;
  bool without_pid = false;
  std::string mistyped_field;  // holds numbers, but a condition compares it with text
  std::vector<Match> all;
  KeyColumn keys;          // link a match to the step before
  KeyColumn keys_onwards;  // and to the step after
  std::string value_field;
  std::vector<std::pair<int64_t, double>> values;  // with their times

 private:
  bool MeetsConditions(const TraceEvent& event);

  std::vector<int64_t> pids_;
  std::vector<FieldValue> scratch_;
};

}  // namespace perfstream
