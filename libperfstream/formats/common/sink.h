// Where the reader of another tool's format puts its results.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/io.h"
#include "model/result.h"

namespace perfstream {

class InputRules;

// Gives each result its identity, unless it has one, and applies the rules that hold for every
// format.
class ResultSink {
 public:
  ResultSink(std::string run, std::string suite, Doubts& doubts,
             std::function<void(const Result&)> consumer);

  // For an input that is one run: results that repeat a test are samples of that run.
  void Add(Result result);
  // For a repetition, fork or row that is a run of its own. Equal numbers mean the same run.
  void Add(Result result, uint64_t repetition) { AddReusable(result, repetition); }
  // The same, for a reader that saves time by filling one result again and again.
  void AddReusable(Result& result, uint64_t repetition);

  size_t count() const { return count_; }
  // For what the reader left out or had to guess.
  Doubts& doubts() { return doubts_; }

 private:
  void Deliver(Result& result, const uint64_t* repetition);

  std::string run_;
  std::string suite_;
  Doubts& doubts_;
  std::function<void(const Result&)> consumer_;
  std::shared_ptr<InputRules> rules_;
  size_t count_ = 0;
};

// Throws Error at input that it cannot read, having added the results before it.
using FormatReader = std::function<void(Input&, ResultSink&)>;

}  // namespace perfstream
