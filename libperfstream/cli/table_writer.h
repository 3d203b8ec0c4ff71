// Showing a stream. One that names its own baseline is worth comparing even if no gate has seen it.
// That happens here, before anything is drawn, because the code that draws decides nothing.
#pragma once

#include <vector>

#include "base/io.h"
#include "model/merge.h"
#include "model/stream.h"
#include "render/table.h"

namespace perfstream {

struct Policy;

// Compares a Merger's results with those whose role is baseline, unless they have verdicts already.
Verdicts CompareIfUnchecked(std::vector<Result>& results, const Policy& policy);

// JSON flows as results arrive; the other formats wait for Finish.
class TableWriter {
 public:
  TableWriter(TableOptions options, Output& output);

  void Add(const Result& result);
  // Returns what merging found, such as units that do not convert.
  Outcome Finish();

 private:
  bool Flows() const { return options_.format == Format::kJson && options_.columns.empty(); }

  TableOptions options_;
  Output& output_;
  Merger merger_;
};

}  // namespace perfstream
