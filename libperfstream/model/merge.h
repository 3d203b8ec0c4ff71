// Merging the results of one measurement into one test, with its runs kept apart inside.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/result.h"

namespace perfstream {

// Calls `visit` with each result that was merged, whole again, or with `result` if it is single.
void ForEachPart(const Result& result, const std::function<void(const Result&)>& visit);

// Edits each part, dropping those for which `edit` returns false. False if none is left.
bool EditParts(Result& result, const std::function<bool(Result&)>& edit);

// Merges the successful results that share a test, a role and all labels but those of the run.
// Copies of one result count once.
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

}  // namespace perfstream
