#include "trace/matches.h"

#include <algorithm>
#include <bit>
#include <type_traits>

#include "base/hash.h"
#include "base/number.h"
#include "base/text.h"

namespace perfstream {
namespace {

void Require(const TraceEvent& event, const EventPattern& pattern, const std::string& field,
             std::vector<FieldValue>& values) {
  if (event.Get(field, values)) return;
  const std::vector<std::string> names = event.FieldNames();
  throw Error("the event {} has no field {}, only {}{}", Quote(pattern.event), Quote(field),
              Join(names, ", "), Suggestion(field, names));
}

uint64_t HashOf(const FieldValue& value) {
  return std::visit(
      []<typename T>(T held) {
        if constexpr (std::is_same_v<T, std::string_view>) {
          return StableHash(held);
        } else {
          return std::bit_cast<uint64_t>(held);
        }
      },
      value);
}

double NumberOf(const FieldValue& value, const std::string& field) {
  return std::visit(
      [&]<typename T>(T held) -> double {
        if constexpr (std::is_same_v<T, std::string_view>) {
          throw Error("the field {} holds text, not a number", Quote(field));
        } else {
          return static_cast<double>(held);
        }
      },
      value);
}

bool Equals(const FieldValue& value, const std::string& wanted) {
  if (const auto* text = std::get_if<std::string_view>(&value)) return GlobMatches(wanted, *text);
  if (const auto* real = std::get_if<double>(&value)) return ParseNumber(wanted) == *real;
  if (const auto* huge = std::get_if<uint64_t>(&value)) return std::to_string(*huge) == wanted;
  return ParseInteger(wanted) == std::get<int64_t>(value);
}

}  // namespace

uint64_t MixKey(uint64_t key, uint64_t part) {
  key = (key ^ (key >> 31)) * 0x9e3779b97f4a7c15;
  return (key ^ (key >> 29)) * 0xbf58476d1ce4e5b9 + part;
}

void KeyColumn::Add(const TraceEvent& event, const EventPattern& pattern) {
  if (fields_.empty()) return;
  const size_t start = keys_.size();
  keys_.push_back(1);
  for (const std::string& field : fields_) {
    Require(event, pattern, field, scratch_);
    const size_t end = keys_.size();
    if ((end - start) * scratch_.size() > kMaxKeysOfEvent) {
      throw Error("the event {} has more than {} values to link by", Quote(pattern.event),
                  kMaxKeysOfEvent);
    }
    for (size_t i = start; i < end; ++i) {
      for (const FieldValue& value : scratch_) keys_.push_back(MixKey(keys_[i], HashOf(value)));
    }
    keys_.erase(keys_.begin() + start, keys_.begin() + end);
  }
  starts_.push_back(keys_.size());
}

std::span<const uint64_t> KeyColumn::Of(size_t match) const {
  static constexpr uint64_t kTheOnlyKey[] = {1};
  if (fields_.empty()) return kTheOnlyKey;
  return {keys_.data() + starts_[match], keys_.data() + starts_[match + 1]};
}

Matches::Matches(const EventPattern& wanted, const TraceNotes& notes) : pattern(wanted) {
  if (pattern.process.empty()) return;
  if (const auto named = notes.processes.find(pattern.process); named != notes.processes.end()) {
    pids_ = named->second;
  } else if (const auto pid = ParseInteger(pattern.process)) {
    pids_ = {*pid};
  } else {
    std::vector<std::string> names;
    for (const auto& [name, pids] : notes.processes) names.push_back(name);
    throw Error("no process is named {}: name it with --process NAME=PID{}", Quote(pattern.process),
                Suggestion(pattern.process, names));
  }
}

bool Matches::MeetsConditions(const TraceEvent& event) {
  return std::all_of(pattern.where.begin(), pattern.where.end(), [&](const Label& condition) {
    Require(event, pattern, condition.key, scratch_);
    const bool numeric =
        !scratch_.empty() && !std::holds_alternative<std::string_view>(scratch_[0]);
    if (numeric && !ParseNumber(condition.value)) mistyped_field = condition.key;
    return std::any_of(scratch_.begin(), scratch_.end(),
                       [&](const FieldValue& value) { return Equals(value, condition.value); });
  });
}

void Matches::Consider(const TraceEvent& event, uint64_t position) {
  const int64_t pid = event.Pid();
  if (!pattern.process.empty() && std::find(pids_.begin(), pids_.end(), pid) == pids_.end()) {
    without_pid = without_pid || pid == 0;
    return;
  }
  if (!MeetsConditions(event)) return;

  int64_t time = event.time.value_or(0);
  if (pattern.time_field.empty()) {
    untimed = untimed || !event.time;
  } else {
    Require(event, pattern, pattern.time_field, scratch_);
    if (scratch_.size() != 1 || !std::holds_alternative<int64_t>(scratch_[0])) {
      throw Error("the field {} is not a whole number of nanoseconds", Quote(pattern.time_field));
    }
    time = std::get<int64_t>(scratch_[0]);
  }
  all.push_back({position, time, pid});
  keys.Add(event, pattern);
  keys_onwards.Add(event, pattern);
  if (value_field.empty()) return;
  Require(event, pattern, value_field, scratch_);
  for (const FieldValue& value : scratch_) values.emplace_back(time, NumberOf(value, value_field));
}

}  // namespace perfstream
