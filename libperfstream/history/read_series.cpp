#include "history/read_series.h"

#include "base/error.h"

namespace perfstream {

std::vector<Series> ReadSeries(ResultReader& in, const Policy& policy) {
  SeriesBuilder builder(policy);
  for (Result result; in.Next(result);) builder.Add(result);
  if (in.outcome().broken) Warn("the stream is broken, so part of the history may be missing");
  std::vector<Series> series = builder.Finish();
  if (series.empty()) {
    throw Error(
        "no series: the stream has no successful measurements, pull requests and uncommitted "
        "changes aside");
  }
  return series;
}

}  // namespace perfstream
