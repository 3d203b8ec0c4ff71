#include "model/runs.h"

#include <algorithm>
#include <cmath>

#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "model/codec.h"
#include "model/units.h"

namespace perfstream {
namespace {

double ValueOfSamples(const std::vector<double>& samples, Statistic statistic) {
  if (!std::all_of(samples.begin(), samples.end(), [](double x) { return std::isfinite(x); })) {
    return NAN;
  }
  switch (statistic.kind) {
    case Statistic::kMedian:
      return Median(samples);
    case Statistic::kMean:
      return Mean(samples);
    case Statistic::kMin:
      return Percentile(samples, 0);
    case Statistic::kMax:
      return Percentile(samples, 100);
    default:
      return Percentile(samples, statistic.rank);
  }
}

std::optional<double> PercentileOf(const Summary& summary, double rank) {
  for (const Summary::Percentile& percentile : summary.percentiles) {
    if (percentile.rank == rank) return percentile.value;
  }
  return rank == 50 ? summary.median : std::nullopt;
}

std::optional<double> ValueOfSummary(const Summary& summary, Statistic statistic) {
  switch (statistic.kind) {
    case Statistic::kMedian:
      for (const auto& value : {summary.median, PercentileOf(summary, 50), summary.mean}) {
        if (value) return value;
      }
      return summary.min;
    case Statistic::kMean:
      return summary.mean;
    case Statistic::kMin:
      return summary.min;
    case Statistic::kMax:
      return summary.max;
    default:
      return PercentileOf(summary, statistic.rank);
  }
}

// Calls visit(run id, that part's metric, factor to the unit of `metric`) for each measurement.
template <typename Visit>
void ForEachMeasurement(const Result& result, const Metric& metric, Visit visit) {
  if (result.parts.empty() && metric.measured()) visit(result.run, metric, 1.0);
  Result part;
  for (const std::string& encoded : result.parts) {
    DecodeResult(encoded, part);
    for (const Metric& own : part.metrics) {
      if (own.name != metric.name || !own.measured()) continue;
      visit(part.run, own, ConversionFactor(own.unit, metric.unit).value_or(NAN));
    }
  }
}

void AppendSamples(const Metric& metric, double factor, Statistic statistic,
                   std::vector<double>& samples) {
  if (metric.samples.empty()) samples.push_back(ValueOf(metric, statistic) * factor);
  for (const double sample : metric.samples) samples.push_back(sample * factor);
}

}  // namespace

std::optional<Statistic> Statistic::Parse(std::string_view word) {
  for (const auto kind : {kMedian, kMean, kMin, kMax}) {
    if (word == Statistic{kind}.Name()) return Statistic{kind};
  }
  const std::optional<double> rank = Consume(word, "p") ? ParseNumber(word) : std::nullopt;
  if (!rank || !(*rank >= 0 && *rank <= 100)) return std::nullopt;
  return Statistic{kPercentile, *rank};
}

std::string Statistic::Name() const {
  constexpr const char* kNames[] = {"median", "mean", "min", "max"};
  return kind == kPercentile ? "p" + FormatExact(rank) : kNames[kind];
}

double ValueOf(const Metric& metric, Statistic statistic) {
  if (!metric.samples.empty() || !metric.summary) return ValueOfSamples(metric.samples, statistic);
  const double value = ValueOfSummary(*metric.summary, statistic).value_or(NAN);
  return std::isfinite(value) ? value : NAN;
}

Runs RunsOf(const Result& result, const Metric& metric, Statistic statistic) {
  // The samples of all measurements in one array, so that a run costs no allocation.
  struct Piece {
    size_t run;  // a hash of its id
    size_t begin;
    size_t end;
  };
  std::vector<Piece> pieces;
  std::vector<double> samples;
  Runs runs;
  ForEachMeasurement(result, metric, [&](const std::string& run, const Metric& own, double factor) {
    const size_t begin = samples.size();
    AppendSamples(own, factor, statistic, samples);
    pieces.push_back({run.empty() ? begin : std::hash<std::string>()(run), begin, samples.size()});
    runs.samples += own.samples.empty() ? own.summary->n : own.samples.size();
  });

  std::stable_sort(pieces.begin(), pieces.end(),
                   [](const Piece& a, const Piece& b) { return a.run < b.run; });
  std::vector<std::pair<size_t, double>> by_arrival;
  std::vector<double> pooled;
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    const Piece first = *piece;
    pooled.clear();
    for (; piece != pieces.end() && piece->run == first.run; ++piece) {
      pooled.insert(pooled.end(), samples.begin() + piece->begin, samples.begin() + piece->end);
    }
    by_arrival.emplace_back(first.begin, ValueOfSamples(pooled, statistic));
  }
  std::sort(by_arrival.begin(), by_arrival.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& [arrival, value] : by_arrival) runs.values.push_back(value);
  return runs;
}

std::vector<double> SamplesOf(const Result& result, const Metric& metric) {
  std::vector<double> samples;
  ForEachMeasurement(result, metric, [&](const std::string&, const Metric& own, double factor) {
    AppendSamples(own, factor, {}, samples);
  });
  return samples;
}

}  // namespace perfstream
