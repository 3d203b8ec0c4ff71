#include "formats/common/common.h"

#include "base/text.h"
#include "model/units.h"

namespace perfstream {

Metric Ungated(Metric metric) {
  metric.gated = false;
  return metric;
}

Metric SummaryMetric(std::string name, std::string unit, Summary summary) {
  Metric metric = MakeMetric(std::move(name), std::move(unit), {});
  metric.summary = std::make_shared<Summary>(std::move(summary));
  return metric;
}

void Explain(Result& result, std::string_view text) {
  text = Trim(text);
  if (result.reason.empty()) result.reason = Trim(text.substr(0, text.find('\n')));
  const bool says_more = text.find('\n') != text.npos || !text.ends_with(result.reason);
  if (!text.empty() && says_more) AttachText(result, "output", text);
}

}  // namespace perfstream
