#include "formats/common/common.h"

#include <algorithm>

#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr size_t kMaxLabelBytes = 200;
// Runners count in milliseconds or include a process's start, and 1 ms is 5% of this.
constexpr double kShortestGatedSeconds = 0.02;

}  // namespace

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

void RecordedFigures::Add(const std::string& name, double value, bool counter) {
  const auto [place, added] = places_.emplace(name, figures_.size());
  if (added) figures_.push_back({name, counter, {}});
  figures_[place->second].samples.push_back(value);
}

void RecordedFigures::AddText(const std::string& name, std::string_view text) {
  texts_.push_back({LabelKey(prefix_ + name), std::string(Trim(text))});
}

void RecordedFigures::MoveTo(Result& result) {
  for (Figure& figure : figures_) {
    result.metrics.push_back(
        figure.counter
            ? hints_.Counter(result.test, figure.name, "", std::move(figure.samples))
            : hints_.Measurement(result.test, figure.name, "", std::move(figure.samples)));
  }
  for (Label& text : texts_) {
    if (text.value.size() <= kMaxLabelBytes && text.value.find('\n') == std::string::npos) continue;
    AttachText(result, text.key, text.value);
    text.value.clear();
  }
  if (!texts_.empty()) result.labels = result.labels.With(texts_);
}

void AddWallTime(Result& result, double seconds, bool measured_elsewhere) {
  const bool ran = result.status == Status::kSuccess || (result.MeasurementFailed() && seconds > 0);
  if (!ran) return;
  const bool has_own = std::ranges::any_of(
      result.metrics, [](const Metric& metric) { return metric.better != Better::kNeither; });
  Metric wall =
      MakeMetric(result.FindMetric("wall_time") ? "runner_wall_time" : "wall_time", "s", {seconds});
  wall.gated = !has_own && !measured_elsewhere && !(seconds < kShortestGatedSeconds);
  result.metrics.push_back(std::move(wall));
}

}  // namespace perfstream
