#include "model/run_group.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/error.h"
#include "base/hash.h"
#include "base/summary.h"
#include "base/text.h"
#include "model/codec.h"
#include "model/parts.h"
#include "model/units.h"

namespace perfstream {
namespace {

// A broken run is left out, so that it cannot hide the others. The gate finds it among the parts.
std::shared_ptr<const Summary> Summarise(const Runs& runs) {
  std::vector<double> values = runs.values;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) values = {runs.values[0]};
  const auto [min, max] = std::ranges::minmax(values);
  Summary summary{runs.samples, Median(values), Mean(values), min, max};
  if (values.size() > 1) summary.stddev = StandardDeviation(values);
  return std::make_shared<const Summary>(std::move(summary));
}

}  // namespace

uint64_t IdentityOf(const Result& result, uint64_t run_hash) {
  if (result.run.empty()) return 0;
  const uint64_t hash = run_hash + 0x9e3779b97f4a7c15 * result.labels.MeasurementHash();
  return (hash + 0xd1b54a32d192ed03 * result.ordinal) | 1ULL << 63;
}

void RunGroup::Add(const Result& result, Arena& arena) {
  if (parts_.empty()) AddPart(merged_, arena);
  AddLabels(result.labels);
  if (merged_.former_test.empty()) merged_.former_test = result.former_test;
  if (!merged_.explanation) merged_.explanation = result.explanation;
  for (const Metric& metric : result.metrics) AddMetric(metric);
  AddEnvelope(result.envelope);
  AddPart(result, arena);
}

Result RunGroup::Finish() && {
  DropCopies();
  if (parts_.size() < 2) return std::move(merged_);
  std::vector<RunPool> pools = UnpackParts();
  merged_.run.clear();
  merged_.ordinal = 0;
  merged_.round.clear();
  merged_.profiles.clear();
  merged_.unknown_fields.clear();
  for (Metric& metric : merged_.metrics) {
    metric.pool =
        std::make_shared<const RunPool>(std::move(pools[&metric - merged_.metrics.data()]));
    const Runs runs = metric.pool->Values();
    metric.samples.clear();
    metric.unknown_fields.clear();
    metric.summary = runs.values.empty() ? nullptr : Summarise(runs);
  }
  return std::move(merged_);
}

void RunGroup::AddPart(const Result& result, Arena& arena) {
  thread_local std::string bytes;
  EncodePart(result, result.labels.OfRun(), bytes);
  void* place = arena.allocate(sizeof(Part) + bytes.size(), alignof(Part));
  const uint64_t run_hash = RunPool::HashOf(result.run);
  Part* part = new (place) Part{IdentityOf(result, run_hash), bytes.size(), run_hash};
  const Metric& metric = result.metrics[0];
  if (result.metrics.size() == 1 && metric.samples.size() == 1 && !result.run.empty() &&
      result.round.empty() && metric.name == merged_.metrics[0].name &&
      metric.unit == merged_.metrics[0].unit) {
    part->only_sample = metric.samples[0];
  }
  bytes.copy(reinterpret_cast<char*>(part + 1), bytes.size());
  parts_.push_back(part);
  part_bytes_ += bytes.size();
}

void RunGroup::DropCopies() {
  std::vector<uint64_t> identities(parts_.size());
  for (size_t i = 0; i < parts_.size(); ++i) identities[i] = parts_[i]->identity;
  if (!HasRepeats(identities)) return;
  std::unordered_set<uint64_t> seen;
  Result decoded;
  std::erase_if(parts_, [&](const Part* part) {
    if (part->identity == 0) return false;
    DecodeResult(part->bytes(), decoded);
    return !seen.insert(part->identity ^ ContentHash(decoded)).second;
  });
}

std::vector<RunPool> RunGroup::UnpackParts() {
  std::vector<RunPool> pools(merged_.metrics.size());
  merged_.parts.reserve(parts_.size(), part_bytes_);
  Result decoded;
  for (size_t i = 0; i < parts_.size(); ++i) {
    // The parts lie among those of the other groups.
    const auto* ahead = reinterpret_cast<const char*>(parts_[std::min(i + 8, parts_.size() - 1)]);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 64);
    const std::string_view bytes = parts_[i]->bytes();
    merged_.parts.push_back(bytes);
    if (parts_[i]->only_sample) {
      pools[0].Add(parts_[i]->run_hash, *parts_[i]->only_sample);
      continue;
    }
    DecodeResult(bytes, decoded);
    for (const Metric& metric : decoded.metrics) {
      const Metric* known = Find(metric.name);
      if (!known) continue;  // Its name was no UTF-8, and has been repaired.
      const double factor =
          metric.unit == known->unit ? 1 : ConversionFactor(metric.unit, known->unit).value_or(NAN);
      pools[known - merged_.metrics.data()].Add(decoded.run, metric, factor, decoded.round);
    }
  }
  return pools;
}

void RunGroup::AddLabels(const Labels& labels) {
  if (labels == merged_.labels || labels == latest_labels_) return;
  latest_labels_ = labels;
  std::vector<Label> changes;
  for (const Label& label : merged_.labels.all()) {
    const std::string_view value = labels.Get(label.key);
    if (label.key == label::kTime ? value > label.value : value != label.value) {
      changes.push_back({label.key, label.key == label::kTime ? std::string(value) : ""});
    }
  }
  merged_.labels = merged_.labels.With(changes);
}

Metric* RunGroup::Find(const std::string& name) {
  std::vector<Metric>& metrics = merged_.metrics;
  if (!metrics.empty() && metrics[0].name == name) return metrics.data();
  for (; indexed_ < metrics.size(); ++indexed_)
    metric_index_.try_emplace(metrics[indexed_].name, indexed_);
  const auto found = metric_index_.find(name);
  return found == metric_index_.end() ? nullptr : &metrics[found->second];
}

void RunGroup::AddMetric(const Metric& metric) {
  Metric* known = Find(metric.name);
  if (!known) return merged_.metrics.push_back(metric);
  if (known->unit != metric.unit && !ConversionFactor(metric.unit, known->unit)) {
    problem_ = fmt::format("{}: {} is in {} in one run and {} in another, which do not convert",
                           Quote(merged_.test), Quote(metric.name), Quote(known->unit),
                           Quote(metric.unit));
  } else if (known->better != metric.better) {
    problem_ = fmt::format("{}: {} is better {} in one run and {} in another", Quote(merged_.test),
                           Quote(metric.name), Name(known->better), Name(metric.better));
  }
  known->gated = known->gated || metric.gated;
  if (metric.resolution > 0) {
    // The finest is the true one, since a script that prints 0.10 as 0.1 only looks coarser.
    const double step = metric.resolution * ConversionFactor(metric.unit, known->unit).value_or(0);
    if (known->resolution == 0 || step < known->resolution) known->resolution = step;
  }
  if (metric.verdict && (!known->verdict || metric.verdict->grade > known->verdict->grade)) {
    known->verdict = InUnit(metric.verdict, ConversionFactor(metric.unit, known->unit));
  }
}

void RunGroup::AddEnvelope(const subunit::Envelope& from) {
  subunit::Envelope& envelope = merged_.envelope;
  if (envelope.route != from.route) envelope.route.clear();
  if (from.ended) envelope.ended = from.ended;
  for (const std::string& tag : from.tags) {
    if (std::count(envelope.tags.begin(), envelope.tags.end(), tag) == 0) {
      envelope.tags.push_back(tag);
    }
  }
  if (from.attachments.empty()) return;
  if (attachment_names_.empty()) {
    for (const subunit::Attachment& own : envelope.attachments)
      attachment_names_[own.name] = StableHash(own.bytes);
  }
  for (subunit::Attachment attachment : from.attachments) {
    const auto [named, added] =
        attachment_names_.try_emplace(attachment.name, StableHash(attachment.bytes));
    if (!added && named->second == StableHash(attachment.bytes)) continue;
    if (!added) attachment.name += fmt::format("-{}", envelope.attachments.size() + 1);
    envelope.attachments.push_back(std::move(attachment));
  }
}

}  // namespace perfstream
