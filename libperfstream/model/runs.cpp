#include "model/runs.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "base/number.h"
#include "base/summary.h"
#include "base/text.h"
#include "model/codec.h"
#include "model/units.h"

namespace perfstream {
namespace {

double ValueOfSamples(std::span<const double> samples, Statistic statistic) {
  if (samples.size() == 1) return std::isfinite(samples[0]) ? samples[0] : NAN;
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

RunPool PoolOf(const Result& result, const Metric& metric) {
  RunPool pool;
  if (result.parts.empty()) pool.Add(result.run, metric, 1, result.round);
  Result part;
  for (size_t i = 0; i < result.parts.size(); ++i) {
    DecodeResult(result.parts[i], part);
    for (const Metric& own : part.metrics) {
      if (own.name != metric.name) continue;
      pool.Add(part.run, own, ConversionFactor(own.unit, metric.unit).value_or(NAN), part.round);
    }
  }
  return pool;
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
  return metric.pool ? metric.pool->Values(statistic) : PoolOf(result, metric).Values(statistic);
}

std::vector<double> SamplesOf(const Result& result, const Metric& metric) {
  return metric.pool ? metric.pool->samples() : PoolOf(result, metric).samples();
}

void RunPool::Add(std::string_view run, const Metric& metric, double factor,
                  std::string_view round) {
  if (!metric.measured()) return;
  if (!round.empty()) {
    rounds_.resize(runs_.size());
    rounds_.push_back(HashOf(round) | 1);
  }
  if (metric.samples.empty()) {
    summarised_.push_back({samples_.size(), metric.summary, factor});
    samples_.push_back(ValueOf(metric) * factor);
  }
  for (const double sample : metric.samples) samples_.push_back(sample * factor);
  count_ += metric.samples.empty() ? metric.summary->n : metric.samples.size();
  runs_.push_back(run.empty() ? runs_.size() : HashOf(run));
  ends_.push_back(samples_.size());
}

void RunPool::Add(uint64_t run_hash, double sample) {
  samples_.push_back(sample);
  ++count_;
  runs_.push_back(run_hash);
  ends_.push_back(samples_.size());
}

Runs RunPool::Values(Statistic statistic) const {
  std::vector<double> samples = samples_;
  for (const Summarised& one : summarised_) {
    samples[one.at] = ValueOf({.summary = one.summary}, statistic) * one.factor;
  }
  Runs runs{.samples = count_, .rounds = rounds_};
  if (!rounds_.empty()) runs.rounds.resize(runs_.size());
  const auto samples_of = [&](size_t i) {
    return std::span(samples).first(ends_[i]).subspan(i == 0 ? 0 : ends_[i - 1]);
  };
  if (!HasRepeats(runs_)) {
    runs.values.resize(runs_.size());
    for (size_t i = 0; i < runs_.size(); ++i)
      runs.values[i] = ValueOfSamples(samples_of(i), statistic);
    return runs;
  }
  std::unordered_map<uint64_t, size_t> index;
  std::vector<std::vector<double>> pooled;
  for (size_t i = 0; i < runs_.size(); ++i) {
    const auto [entry, added] = index.try_emplace(runs_[i], pooled.size());
    std::vector<double>& run = added ? pooled.emplace_back() : pooled[entry->second];
    for (const double sample : samples_of(i)) run.push_back(sample);
    if (added && !rounds_.empty()) runs.rounds[entry->second] = runs.rounds[i];
  }
  if (!rounds_.empty()) runs.rounds.resize(pooled.size());
  for (const std::vector<double>& run : pooled)
    runs.values.push_back(ValueOfSamples(run, statistic));
  return runs;
}

// By open addressing, which costs a tenth of sorting or of a set.
bool HasRepeats(const std::vector<uint64_t>& hashes) {
  if (hashes.size() < 2) return false;
  std::vector<const uint64_t*> slots(std::bit_ceil(2 * hashes.size()));
  for (const uint64_t& hash : hashes) {
    size_t slot = hash * 0x9e3779b97f4a7c15 >> 32;
    for (; slots[slot &= slots.size() - 1]; ++slot) {
      if (*slots[slot] == hash) return true;
    }
    slots[slot] = &hash;
  }
  return false;
}

}  // namespace perfstream
