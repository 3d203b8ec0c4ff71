#include "model/merge.h"

#include <deque>
#include <unordered_map>

#include "base/error.h"
#include "model/codec.h"
#include "model/parts.h"
#include "model/run_group.h"
#include "model/stream.h"

namespace perfstream {

struct Merger::State {
  std::optional<std::vector<std::string>> by;
  std::deque<RunGroup> groups;
  struct Entry {
    RunGroup* group;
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
    RunGroup*& group = FindGroup();
    if (!group) {
      group = &groups.emplace_back(result);
    } else if (measured) {
      group->Add(result, arena);
    }
  }

  // Every run has its tests in the same order, so the group that came next last time is tried
  // first.
  RunGroup*& FindGroup() {
    auto* entry = latest ? latest->second.followed_by : nullptr;
    if (!entry || entry->first != key) entry = &*index.try_emplace(key).first;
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
      key += std::to_string(IdentityOf(result, RunPool::HashOf(result.run)) ^ ContentHash(result));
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
  state_->index.clear();
  state_->latest = nullptr;
  for (std::deque<RunGroup>& groups = state_->groups; !groups.empty(); groups.pop_front()) {
    if (!groups.front().problem().empty()) {
      failures.push_back(ErrorTest(groups.front().problem()));
    }
    Result result = std::move(groups.front()).Finish();
    if (result.WorstGrade() == Grade::kFail) {
      failures.push_back(std::move(result));
    } else {
      emit(result);
    }
  }
  for (Result& failure : failures) emit(failure);
}

std::vector<Result> Merger::Finish() {
  std::vector<Result> results;
  Finish([&](Result& result) { results.push_back(std::move(result)); });
  return results;
}

std::vector<Result> ReadMerged(ResultReader& in) {
  Merger merger;
  for (Result result; in.Next(result);) merger.Add(result);
  return merger.Finish();
}

}  // namespace perfstream
