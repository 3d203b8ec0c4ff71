// Merging the results of one measurement into one test, with its runs kept apart inside.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/result.h"

namespace perfstream {

// Merges the successful results that share a test, a role and all labels but those of the run.
// Copies of one result, which have the same run, ordinal and contents, count once.
class Merger {
 public:
  // With `by`, only those labels need agree, and the others are dropped where they differ.
  explicit Merger(std::optional<std::vector<std::string>> by = std::nullopt);
  ~Merger();

  // Takes any result, and keeps as they are those that it does not merge.
  void Add(const Result& result);

  // In order of first appearance, but failures last. A metric whose runs have units that do not
  // convert gives an error test.
  void Finish(const std::function<void(Result&)>& emit);
  std::vector<Result> Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class ResultReader;
std::vector<Result> ReadMerged(ResultReader& in);

}  // namespace perfstream
