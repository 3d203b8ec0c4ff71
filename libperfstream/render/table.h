// A stream as a table.
#pragma once

#include <string>

#include "base/io.h"
#include "model/merge.h"
#include "model/stream.h"
#include "render/grid.h"

namespace perfstream {

struct TableOptions {
  Format format = Format::kText;
  std::string columns;  // a label whose values go side by side
  Screen screen;
};

// JSON flows as results arrive; the other formats wait for Finish.
class Table {
 public:
  Table(TableOptions options, Output& output);

  void Add(const Result& result);
  // Returns what merging found, such as units that do not convert.
  Outcome Finish();

 private:
  bool Flows() const;

  TableOptions options_;
  Output& output_;
  Merger merger_;
};

}  // namespace perfstream
