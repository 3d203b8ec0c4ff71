#include "model/merge.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/hash.h"
#include "base/short_text.h"
#include "base/summary.h"
#include "base/text.h"
#include "model/codec.h"
#include "model/runs.h"
#include "model/units.h"

namespace perfstream {
namespace {

// Equal for copies of one result, and 0 where that cannot be known.
uint64_t IdentityOf(const Result& result, uint64_t run_hash) {
  if (result.run.empty()) return 0;
  const uint64_t hash = run_hash + 0x9e3779b97f4a7c15 * result.labels.MeasurementHash();
  return (hash + 0xd1b54a32d192ed03 * result.ordinal) | 1ULL << 63;
}

std::shared_ptr<const Summary> Summarise(const Runs& runs) {
  auto summary = std::make_shared<Summary>();
  summary->n = runs.samples;
  summary->median = Median(runs.values);
  summary->mean = Mean(runs.values);
  const auto [min, max] = std::minmax_element(runs.values.begin(), runs.values.end());
  summary->min = std::isnan(*summary->median) ? NAN : *min;
  summary->max = std::isnan(*summary->median) ? NAN : *max;
  if (runs.values.size() > 1) summary->stddev = StandardDeviation(runs.values);
  return summary;
}

std::shared_ptr<const Verdict> InUnit(const std::shared_ptr<const Verdict>& verdict,
                                      std::optional<double> factor) {
  if (!verdict || factor.value_or(1) == 1) return verdict;
  auto converted = std::make_shared<Verdict>(*verdict);
  if (converted->baseline) *converted->baseline *= *factor;
  if (converted->value) *converted->value *= *factor;
  return converted;
}

// Parts are written one after another, whatever their group, which spares the processor's cache.
using Arena = std::pmr::monotonic_buffer_resource;

// The results of one measurement.
class Group {
 public:
  explicit Group(Result first) : merged_(std::move(first)) {}

  void Add(const Result& result, Arena& arena) {
    if (parts_.empty()) AddPart(merged_, arena);
    AddLabels(result.labels);
    for (const Metric& metric : result.metrics) AddMetric(metric);
    AddEnvelope(result.envelope);
    AddPart(result, arena);
  }

  const std::string& problem() const { return problem_; }

  // `spare` is an earlier result's parts, whose memory is reused.
  Result Finish(std::vector<std::string>& spare) && {
    DropCopies();
    if (parts_.size() < 2) return std::move(merged_);
    merged_.parts.swap(spare);
    std::vector<RunPool> pools = UnpackParts();
    merged_.run.clear();
    merged_.ordinal = 0;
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

 private:
  // Its bytes follow it.
  struct Part {
    uint64_t identity;
    size_t size;
    // Most results are one sample of the first metric, and then need not be decoded again.
    uint64_t run_hash;
    std::optional<double> only_sample;
  };

  void AddPart(const Result& result, Arena& arena) {
    thread_local std::string bytes;
    EncodePart(result, result.labels.OfRun(), bytes);
    void* place = arena.allocate(sizeof(Part) + bytes.size(), alignof(Part));
    const uint64_t run_hash = RunPool::HashOf(result.run);
    Part* part = new (place) Part{IdentityOf(result, run_hash), bytes.size(), run_hash};
    const Metric& metric = result.metrics[0];
    if (result.metrics.size() == 1 && metric.samples.size() == 1 && !result.run.empty() &&
        SameText(metric.name, merged_.metrics[0].name) &&
        SameText(metric.unit, merged_.metrics[0].unit)) {
      part->only_sample = metric.samples[0];
    }
    bytes.copy(reinterpret_cast<char*>(part + 1), bytes.size());
    parts_.push_back(part);
  }

  void DropCopies() {
    std::vector<uint64_t> identities(parts_.size());
    for (size_t i = 0; i < parts_.size(); ++i) identities[i] = parts_[i]->identity;
    if (!HasRepeats(identities)) return;
    std::unordered_set<uint64_t> seen;
    std::erase_if(parts_, [&](const Part* part) {
      return part->identity != 0 && !seen.insert(part->identity).second;
    });
  }

  // Returns each metric's samples.
  std::vector<RunPool> UnpackParts() {
    std::vector<RunPool> pools(merged_.metrics.size());
    merged_.parts.resize(parts_.size());
    Result decoded;
    for (size_t i = 0; i < parts_.size(); ++i) {
      // The parts lie among those of the other groups.
      const auto* ahead = reinterpret_cast<const char*>(parts_[std::min(i + 8, parts_.size() - 1)]);
      __builtin_prefetch(ahead);
      __builtin_prefetch(ahead + 64);
      const std::string_view bytes(reinterpret_cast<const char*>(parts_[i] + 1), parts_[i]->size);
      AssignText(merged_.parts[i], bytes);
      if (parts_[i]->only_sample) {
        pools[0].Add(parts_[i]->run_hash, *parts_[i]->only_sample);
        continue;
      }
      DecodeResult(bytes, decoded);
      for (const Metric& metric : decoded.metrics) {
        const Metric* known = Find(metric.name);
        if (!known) continue;  // Its name was no UTF-8, and has been repaired.
        const double factor = SameText(metric.unit, known->unit)
                                  ? 1
                                  : ConversionFactor(metric.unit, known->unit).value_or(NAN);
        pools[known - merged_.metrics.data()].Add(decoded.run, metric, factor);
      }
    }
    return pools;
  }

  // Keeps those that agree, and the latest time.
  void AddLabels(const Labels& labels) {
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

  Metric* Find(const std::string& name) {
    std::vector<Metric>& metrics = merged_.metrics;
    if (!metrics.empty() && SameText(metrics[0].name, name)) return metrics.data();
    for (; indexed_ < metrics.size(); ++indexed_)
      metric_index_.try_emplace(metrics[indexed_].name, indexed_);
    const auto found = metric_index_.find(name);
    return found == metric_index_.end() ? nullptr : &metrics[found->second];
  }

  void AddMetric(const Metric& metric) {
    Metric* known = Find(metric.name);
    if (!known) return merged_.metrics.push_back(metric);
    if (!SameText(known->unit, metric.unit) && !ConversionFactor(metric.unit, known->unit)) {
      problem_ = fmt::format("{}: {} is in {} in one run and {} in another, which do not convert",
                             Quote(merged_.test), Quote(metric.name), Quote(known->unit),
                             Quote(metric.unit));
    } else if (known->better != metric.better) {
      problem_ =
          fmt::format("{}: {} is better {} in one run and {} in another", Quote(merged_.test),
                      Quote(metric.name), Name(known->better), Name(metric.better));
    }
    known->gated = known->gated || metric.gated;
    if (metric.verdict && (!known->verdict || metric.verdict->grade > known->verdict->grade)) {
      known->verdict = InUnit(metric.verdict, ConversionFactor(metric.unit, known->unit));
    }
  }

  void AddEnvelope(const subunit::Envelope& from) {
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

  Result merged_;
  std::vector<const Part*> parts_;
  std::unordered_map<std::string, size_t> metric_index_;
  size_t indexed_ = 0;
  Labels latest_labels_;
  std::unordered_map<std::string, size_t> attachment_names_;  // to a hash of the contents
  std::string problem_;
};

}  // namespace

void ForEachPart(const Result& result, const std::function<void(const Result&)>& visit) {
  if (result.parts.empty()) return visit(result);
  const Labels shared = result.labels.WithoutRun();
  Result part{.test = result.test, .reason = result.reason, .envelope = result.envelope};
  Labels own;
  Labels whole = shared;
  for (const std::string& encoded : result.parts) {
    part.envelope.route = result.envelope.route;
    DecodeResult(encoded, part);
    if (part.labels != own) whole = shared.With((own = part.labels).all());
    part.labels = whole;
    part.status = result.status;
    part.role = result.role;
    part.parts.clear();
    for (Metric& metric : part.metrics) {
      const Metric* merged = result.FindMetric(metric.name);
      if (merged)
        metric.verdict = InUnit(merged->verdict, ConversionFactor(merged->unit, metric.unit));
    }
    // The attachments, and the verdicts on what no part measured, go with the first.
    const bool first = &encoded == result.parts.data();
    for (const Metric& metric : first ? std::span(result.metrics) : std::span<const Metric>()) {
      if (!metric.measured() && !part.FindMetric(metric.name)) part.metrics.push_back(metric);
    }
    visit(part);
    part.envelope.attachments.clear();
  }
}

bool EditParts(Result& result, const std::function<bool(Result&)>& edit) {
  if (result.parts.empty()) return edit(result);
  Merger merger(std::vector<std::string>{});
  ForEachPart(result, [&](Result part) {
    if (edit(part)) merger.Add(part);
  });
  std::vector<Result> merged = merger.Finish();
  if (merged.empty()) return false;
  result = std::move(merged.back());
  return true;
}

struct Merger::State {
  std::optional<std::vector<std::string>> by;
  std::deque<Group> groups;
  struct Entry {
    Group* group;
    std::pair<const std::string, Entry>* followed_by;
  };
  std::unordered_map<std::string, Entry> index;
  std::pair<const std::string, Entry>* latest = nullptr;
  Arena arena;
  std::string key;

  void Add(const Result& result) {
    const bool measured = result.status == Status::kSuccess && !result.metrics.empty();
    if (!measured && (result.run.empty() || !result.IsTest())) {
      groups.emplace_back(result);
      return;
    }
    SetKey(result, measured);
    Group*& group = FindGroup();
    if (!group) {
      group = &groups.emplace_back(result);
    } else if (measured) {
      group->Add(result, arena);
    }
  }

  // Run after run has its tests in the same order, so the next is usually known.
  Group*& FindGroup() {
    auto* entry = latest ? latest->second.followed_by : nullptr;
    if (!entry || !SameText(entry->first, key)) entry = &*index.try_emplace(key).first;
    if (latest) latest->second.followed_by = entry;
    latest = entry;
    return entry->second.group;
  }

  // A result that is not merged shares its key only with its copies.
  void SetKey(const Result& result, bool measured) {
    key.clear();
    key += result.test;
    key += '\0';
    key += static_cast<char>(result.role);
    if (!measured) {
      key += fmt::format("{} {}", Name(result.status),
                         IdentityOf(result, RunPool::HashOf(result.run)));
    } else if (!by) {
      const size_t hash = result.labels.MeasurementHash();
      key.append(reinterpret_cast<const char*>(&hash), sizeof hash);
    } else {
      for (const std::string& name : *by) key.append(1, '\0').append(result.labels.Get(name));
    }
  }
};

Merger::Merger(std::optional<std::vector<std::string>> by) : state_(std::make_unique<State>()) {
  state_->by = std::move(by);
}

Merger::~Merger() = default;

void Merger::Add(const Result& result) {
  if (result.parts.empty() || result.status != Status::kSuccess) return state_->Add(result);
  ForEachPart(result, [&](const Result& part) { state_->Add(part); });
}

void Merger::Finish(const std::function<void(Result&)>& emit) {
  std::vector<Result> failures;
  std::vector<std::string> spare;
  state_->index.clear();
  state_->latest = nullptr;
  for (std::deque<Group>& groups = state_->groups; !groups.empty(); groups.pop_front()) {
    if (!groups.front().problem().empty()) {
      Warn(groups.front().problem());
      failures.push_back(ErrorTest(groups.front().problem()));
    }
    Result result = std::move(groups.front()).Finish(spare);
    if (result.WorstGrade() == Grade::kFail) {
      failures.push_back(std::move(result));
    } else {
      emit(result);
      if (!result.parts.empty()) spare = std::move(result.parts);
    }
  }
  for (Result& failure : failures) emit(failure);
}

std::vector<Result> Merger::Finish() {
  std::vector<Result> results;
  Finish([&](Result& result) { results.push_back(std::move(result)); });
  return results;
}

}  // namespace perfstream
