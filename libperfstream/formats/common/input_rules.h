// The rules that hold for the results of every format. ResultSink applies them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/result.h"

namespace perfstream {

// Without the memory addresses that change with each process: Python's " at 0x7f3a5c2b1e50", the
// hash in Java's "a.B@1b6d3586", and Go's pointers.
std::string WithoutAddresses(std::string_view id);

// For one input.
class InputRules {
 public:
  // Takes addresses out of the id. Throws for a date that is not understood.
  void Apply(Result& result);

 private:
  void RemoveAddresses(Result& result);

  Labels given_;  // the last result's labels, before and after their dates were checked
  Labels checked_;
  // By a hash of the id as given, and of the id without addresses: which of its namesakes a test
  // is, and how many there are.
  std::unordered_map<uint64_t, size_t> numbers_;
  std::unordered_map<uint64_t, size_t> counts_;
};

}  // namespace perfstream
