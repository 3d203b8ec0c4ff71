#include "formats/tools/test_runner.h"

#include <algorithm>

#include "base/text.h"
#include "formats/common/resolution.h"
#include "model/units.h"

namespace perfstream {
namespace {

constexpr size_t kMaxLabelBytes = 200;
// A shorter test's time is mostly its start and the scheduler's whim, which move it by many ticks
// of the runner's clock. So Metric::resolution alone would not prevent false alarms.
constexpr double kShortestGatedSeconds = 0.02;

}  // namespace

void RecordedFigures::AddMeasurement(const std::string& name, double value,
                                     std::string_view printed) {
  Add({name, Kind::kMeasurement, "", {value}, std::string(printed)});
}

void RecordedFigures::AddCounter(const std::string& name, double value, std::string_view printed) {
  Add({name, Kind::kCounter, "", {value}, std::string(printed)});
}

// A size stays a label, since it is as often a test's parameter as its result.
bool RecordedFigures::AddQuantity(const std::string& name, std::string_view text) {
  const std::optional<Quantity> quantity = Quantity::Parse(text);
  if (!quantity || !IsTimeOrRate(quantity->unit)) return false;
  const auto earlier = indexes_.find(name);
  const std::string unit =
      earlier == indexes_.end() ? quantity->unit : figures_[earlier->second].unit;
  const std::optional<double> factor = ConversionFactor(quantity->unit, unit);
  if (!factor) return false;
  Add({name,
       Kind::kQuantity,
       unit,
       {quantity->value * *factor},
       std::string(*factor == 1 ? text : "")});
  return true;
}

void RecordedFigures::Add(Figure figure) {
  const auto [index, added] = indexes_.emplace(figure.name, figures_.size());
  if (added) return figures_.push_back(std::move(figure));
  Figure& earlier = figures_[index->second];
  earlier.samples.push_back(figure.samples[0]);
  const double step = ResolutionOf(earlier.printed);
  if (FinerOf(step, ResolutionOf(figure.printed)) != step) earlier.printed = figure.printed;
}

void RecordedFigures::AddText(const std::string& name, std::string_view text) {
  texts_.push_back({LabelKey(prefix_ + name), std::string(Trim(text))});
}

RecordedFigures::Gating RecordedFigures::MoveTo(Result& result) {
  Gating gating;
  for (auto& [name, kind, unit, samples, printed] : figures_) {
    Metric& metric = result.metrics.emplace_back(
        kind == Kind::kCounter
            ? defaults_.Counter(result.test, name, unit, std::move(samples))
            : defaults_.Measurement(result.test, name, unit, std::move(samples)));
    metric.resolution = ResolutionOf(printed, metric.unit);
    if (kind != Kind::kMeasurement || !IsGated(metric)) continue;
    gating.measured = true;
    gating.direction_known = gating.direction_known || defaults_.Direction(result.test, name) ||
                             !DirectionOf(name, metric.unit).guessed;
  }
  for (Label& text : texts_) {
    if (text.value.size() <= kMaxLabelBytes && text.value.find('\n') == std::string::npos) continue;
    AttachText(result, text.key, text.value);
    text.value.clear();
  }
  if (!texts_.empty()) result.labels = result.labels.With(texts_);
  return gating;
}

bool IsGated(const Metric& metric) { return metric.gated && metric.better != Better::kNeither; }

void AddWallTime(Result& result, double seconds, double resolution, bool measured_better) {
  const bool ran = result.status == Status::kSuccess || (result.MeasurementFailed() && seconds > 0);
  if (!ran) return;
  Metric wall =
      MakeMetric(result.FindMetric("wall_time") ? "runner_wall_time" : "wall_time", "s", {seconds});
  // A negative time is not short but impossible, and the gate must see it.
  wall.gated = !measured_better && !(seconds >= 0 && seconds < kShortestGatedSeconds);
  wall.resolution = resolution;
  result.metrics.push_back(std::move(wall));
}

}  // namespace perfstream
