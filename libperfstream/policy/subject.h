// What an entry of the policy applies to, and how the entries for one metric are found.
//
// perfstream-calibrate writes a rule for every series, so trying every rule on every metric would
// be quadratic. An entry is therefore filed under the literal text that its globs demand: all of a
// name, or else its beginning or its end. Only a glob such as "*blur*" has to be tried on
// everything.
#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/labels.h"

namespace perfstream {

// One metric of one result, as the policy sees it.
struct MetricId {
  std::string_view test;
  std::string_view metric;
  const Labels& labels;
  std::string_view former_test = {};  // Entries written for this id still apply.
};

struct Subject {
  std::vector<std::string> tests;  // globs; none means all
  std::vector<std::string> metrics;
  std::vector<Label> labels;
  std::string where;  // "policy.toml:12"

  bool Matches(const MetricId& id) const;
  bool NamesMetric() const { return !metrics.empty() && metrics[0] != "*"; }
};

class SubjectIndex {
 public:
  void Add(const Subject& subject, size_t number);
  // The numbers, ascending, of all subjects that match and of a few that do not.
  std::vector<size_t> Candidates(const MetricId& id) const;

 private:
  // For the test, the metric and one label: how many bytes from the front, or if negative from the
  // back, are literal.
  using Shape = std::pair<std::array<int, 3>, std::string>;
  std::map<Shape, std::unordered_multimap<std::string, size_t>> by_shape_;
};

// The entries of one kind, in the file's order. Each has a `subject`.
template <typename Entry>
class EntryList {
 public:
  void push_back(Entry entry) {
    index_.Add(entry.subject, entries_.size());
    entries_.push_back(std::move(entry));
  }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }

  std::vector<const Entry*> For(const MetricId& id) const {
    std::vector<const Entry*> found;
    for (const size_t number : index_.Candidates(id)) {
      if (entries_[number].subject.Matches(id)) found.push_back(&entries_[number]);
    }
    return found;
  }

 private:
  std::vector<Entry> entries_;
  SubjectIndex index_;
};

}  // namespace perfstream
