// The stored results that come before a candidate, on its machine and its target branch.
#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "policy/policy.h"
#include "store/store.h"

namespace perfstream {

enum class Against { kBase, kLatest };

// The results of one commit on one machine that are to be judged.
struct Candidate {
  Labels labels;  // of one of them
  // The metrics of each test, by the bytes of their configuration.
  std::map<std::string, std::map<std::string, std::set<std::string>>> metrics;
  std::set<std::pair<std::string, std::string>> tracks;  // suite, and configuration as bytes
  std::set<std::pair<std::string, std::string>> runs;    // id, and labels but for the run's
  std::set<std::string> times;

  void Add(const Result& single);
  bool Holds(const Result& stored) const;
};

// Numbers each distinct value, from 0.
template <typename Key>
class Numbering {
 public:
  template <typename Like>
  uint32_t Of(const Like& key) {
    auto found = numbers_.find(key);
    if (found == numbers_.end()) {
      found = numbers_.emplace(Key(key), keys_.size()).first;
      keys_.push_back(&found->first);
    }
    return found->second;
  }
  const Key& operator[](uint32_t number) const { return *keys_[number]; }
  size_t size() const { return keys_.size(); }

 private:
  std::map<Key, uint32_t, std::less<>> numbers_;
  std::vector<const Key*> keys_;
};

struct Past {
  // One sound run of one metric.
  struct Reading {
    uint32_t quantity;
    uint32_t track;
    uint32_t run;
    bool accepted;
    double value;
  };
  // A commit, or where there is none, a time.
  struct Place {
    std::string name;
    Labels labels;
    std::vector<Reading> readings;
    std::set<std::string> broken_tests;
  };

  std::vector<Place> places;  // oldest first, and none without a reading
  Numbering<std::tuple<std::string, std::string, std::string>> quantities;  // test, metric, unit
  Numbering<std::tuple<std::string, std::string>> tracks;  // suite, and configuration as bytes
  Numbering<std::string> runs;
  HistoryQuery source;  // finds the places' results, among others
};

// Throws if a shallow clone hides the base.
Past LoadPast(Store& store, const Candidate& candidate, const Policy& policy, Against against);

}  // namespace perfstream
