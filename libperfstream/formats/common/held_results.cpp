#include "formats/common/held_results.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"
#include "model/units.h"

namespace perfstream {
namespace {

// Beyond these, results go out in pieces, which count as samples of one run.
constexpr size_t kMaxHeldTests = 4096;
constexpr size_t kMaxHeldFigures = 32768;

uint64_t KeyOf(const std::string& test, const Labels& labels) {
  return StableHash(test, StableHash(labels.bytes()));
}

void Mark(Result& result, Status status, std::string_view reason) {
  if (result.status == status || (result.status == Status::kFail && status == Status::kSkip))
    return;
  if (result.status == Status::kSkip && status == Status::kSuccess) return;
  result.status = status;
  result.reason = reason;
}

void SetField(Summary& summary, SummaryField field, double value) {
  switch (field.kind) {
    case SummaryField::kCount:
      summary.n = value >= 0 && value < 1e18 ? static_cast<uint64_t>(value) : 0;
      break;
    case SummaryField::kMedian:
      summary.median = value;
      break;
    case SummaryField::kMean:
      summary.mean = value;
      break;
    case SummaryField::kMin:
      summary.min = value;
      break;
    case SummaryField::kMax:
      summary.max = value;
      break;
    case SummaryField::kStddev:
      summary.stddev = value;
      break;
    case SummaryField::kPercentile:
      summary.percentiles.push_back({field.rank, value});
  }
}

// Takes a missing median from the percentiles nearest to it.
void FillInMedian(Summary& summary) {
  auto& all = summary.percentiles;
  std::ranges::sort(all, {}, &Summary::Percentile::rank);
  const auto above = std::ranges::lower_bound(all, 50.0, {}, &Summary::Percentile::rank);
  if (summary.median || above == all.end()) return;
  if (above->rank == 50) {
    summary.median = above->value;
  } else if (above != all.begin()) {
    const Summary::Percentile& below = above[-1];
    const double share = (50 - below.rank) / (above->rank - below.rank);
    summary.median = below.value + share * (above->value - below.value);
  }
}

}  // namespace

std::optional<SummaryField> SummaryField::Parse(std::string_view word) {
  if (word == "n") return SummaryField{kCount};
  if (word == "median") return SummaryField{kMedian};
  if (word == "mean") return SummaryField{kMean};
  if (word == "min") return SummaryField{kMin};
  if (word == "max") return SummaryField{kMax};
  if (word == "stddev") return SummaryField{kStddev};
  const std::optional<double> rank = Consume(word, "p") ? ParseNumber(word) : std::nullopt;
  if (rank && *rank >= 0 && *rank <= 100) return SummaryField{kPercentile, *rank};
  return std::nullopt;
}

HeldResults::Held& HeldResults::Find(const std::string& test, const Labels& labels) {
  const uint64_t key = KeyOf(test, labels);
  if (const auto place = places_.find(key); place != places_.end()) return held_[place->second];
  if (held_.size() >= kMaxHeldTests) ReleaseAll();
  Counter& runs = runs_.try_emplace(key, Counter{0, era_}).first->second;
  if (runs.era != era_) runs = {runs.count + 1, era_};
  places_[key] = held_.size();
  return held_.emplace_back(Held{.result = {.test = test, .labels = labels}, .run = runs.count});
}

// How often this run has had the figure before.
uint64_t HeldResults::CountRepeats(const Held& held, const Measurement& measurement) {
  uint64_t key = StableHash(measurement.metric, KeyOf(held.result.test, held.result.labels));
  if (measurement.field) {
    key = StableHash(fmt::format("{} {}", +measurement.field->kind, measurement.field->rank), key);
  }
  Counter& repeats = repeats_[key];
  if (repeats.era != held.run) repeats = {0, held.run};
  return repeats.count++;
}

void HeldResults::Add(const std::string& test, const Labels& labels, Measurement measurement) {
  // Only samples can go out in pieces.
  if (++figures_ > kMaxHeldFigures && !measurement.field) ReleaseAll();
  Held& held = Find(test, labels);
  if (measurement.repeat == Repeat::kMetrics) {
    const uint64_t before = CountRepeats(held, measurement);
    if (before > 0) measurement.metric += fmt::format(" #{}", before + 1);
  } else if (measurement.repeat == Repeat::kRuns || measurement.field) {
    if (CountRepeats(held, measurement) > 0) {
      Release(held);
      held = {.result = {.test = test, .labels = labels},
              .run = ++runs_[KeyOf(test, labels)].count};
      CountRepeats(held, measurement);
    }
  }

  std::vector<Metric>& metrics = held.result.metrics;
  const auto [place, added] = held.places.try_emplace(measurement.metric, metrics.size());
  if (added) {
    Metric& created = metrics.emplace_back(MakeMetric(measurement.metric, measurement.unit, {}));
    created.better = measurement.better.value_or(created.better);
    created.gated = measurement.gated;
    held.summaries.emplace_back();
  }
  Metric& metric = metrics[place->second];
  const bool is_count = measurement.field && measurement.field->kind == SummaryField::kCount;
  if (measurement.unit != metric.unit && !is_count) {
    const std::optional<double> factor = ConversionFactor(measurement.unit, metric.unit);
    if (!factor) {
      throw Error("metric {} of {} is in {} here, but was in {}; give the two different names",
                  Quote(metric.name), Quote(test), Quote(measurement.unit), Quote(metric.unit));
    }
    measurement.value *= *factor;
  }
  if (measurement.field) {
    std::optional<Summary>& summary = held.summaries[place->second];
    SetField(summary ? *summary : summary.emplace(), *measurement.field, measurement.value);
  } else {
    metric.samples.push_back(measurement.value);
  }
}

void HeldResults::SetStatus(const std::string& test, const Labels& labels, Status status,
                            std::string_view reason) {
  Mark(Find(test, labels).result, status, reason);
}

void HeldResults::SetStatusOfAll(Status status, std::string_view reason,
                                 const std::string& fallback, const Labels& labels) {
  Mark(of_all_, status, reason);
  of_all_.test = fallback;
  of_all_.labels = labels;
}

void HeldResults::EndRuns() {
  if (held_.empty() && of_all_.status != Status::kSuccess) Find(of_all_.test, of_all_.labels);
  ReleaseAll();
  of_all_.status = Status::kSuccess;
  ++era_;
}

void HeldResults::Release(Held& held) {
  for (size_t i = 0; i < held.summaries.size(); ++i) {
    std::optional<Summary>& summary = held.summaries[i];
    if (!summary) continue;
    FillInMedian(*summary);
    held.result.metrics[i].summary = std::make_shared<Summary>(std::move(*summary));
  }
  if (of_all_.status != Status::kSuccess) Mark(held.result, of_all_.status, of_all_.reason);
  consumer_(std::move(held.result), held.run);
}

void HeldResults::ReleaseAll() {
  std::vector<Held> all = std::exchange(held_, {});
  for (const Held& held : all) places_.erase(KeyOf(held.result.test, held.result.labels));
  figures_ = 0;
  for (Held& held : all) Release(held);
}

}  // namespace perfstream
