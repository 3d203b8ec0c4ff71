// A stream as a table.
#pragma once

#include <string>

#include "base/io.h"
#include "model/merge.h"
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
  void Finish();

 private:
  TableOptions options_;
  Output& output_;
  Merger merger_;
};

}  // namespace perfstream
