#include "model/push.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "model/parts.h"

namespace perfstream {
namespace {

struct PushRecord {
  Position position;
  std::map<std::string_view, int> turns;  // how often each job has turned to it
  int beginnings = 0;
};

bool IsDatedBefore(const PushRecord& push, const PushRecord& other) {
  const std::optional<double>& date = push.position.clocks[Position::kCommitTime];
  return date && date < other.position.clocks[Position::kCommitTime];
}

// For a push that began after `other` and is dated before it.
bool HasWrongDate(const PushRecord& push, const PushRecord& other) {
  const std::optional<double>& depth = push.position.clocks[Position::kDepth];
  const std::optional<double>& others = other.position.clocks[Position::kDepth];
  if (depth && others && depth != others) return *depth == *others + 1;
  return std::ranges::any_of(push.turns,
                             [&](const auto& turn) { return other.turns.contains(turn.first); });
}

}  // namespace

void PushOrder::Add(const Result& result) {
  if (!result.IsTest() || result.status == Status::kMissing) return;
  if (result.labels.Get(label::kPr).empty()) return;
  ForEachPart(result, [&](const Result& part) { Add(part.labels, part.test); });
}

void PushOrder::Add(const Labels& labels, std::string_view job) {
  if (HeadOf(labels).empty()) return;
  measurements_.push_back({std::string(HeadOf(labels)),
                           std::string(job).append(labels.Configuration().bytes()),
                           PositionOf(labels)});
}

PushChoice PushOrder::Newest() const {
  const bool timed = std::ranges::all_of(measurements_, [](const Measurement& one) {
    return one.position.clocks[Position::kMeasured].has_value();
  });
  std::vector<Position> times;
  times.reserve(measurements_.size());
  for (const Measurement& one : measurements_) {
    auto& [depth, committed, measured] = times.emplace_back(one.position).clocks;
    if (timed || committed) depth.reset();
    if (timed) committed.reset();
  }

  PushChoice choice;
  std::map<std::string_view, PushRecord> pushes;
  std::map<std::string_view, std::string_view> heads_by_job;
  for (const size_t index : OldestFirst(times)) {
    const auto& [head, job, position] = measurements_[index];
    if (std::exchange(heads_by_job[job], head) == head) continue;
    PushRecord& push = pushes.try_emplace(head, PushRecord{position}).first->second;
    if (++push.turns[job] <= push.beginnings) continue;
    const bool first = ++push.beginnings == 1;
    if (choice.head.empty() || !first || !IsDatedBefore(push, pushes.at(choice.head))) {
      choice = {head};
      continue;
    }
    const std::string other = choice.head;
    if (HasWrongDate(push, pushes.at(other))) choice.head = head;
    choice.doubt = fmt::format(
        "push {} was measured after {} but is dated before it, so the newer is unknown; taking {}",
        Quote(head), Quote(other), Quote(choice.head));
  }
  return choice;
}

}  // namespace perfstream
