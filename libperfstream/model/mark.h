// What somebody said of a regression in one series. Marks are only ever added, and the latest
// counts.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/labels.h"

namespace perfstream {

// No mark says kFixed: a regression becomes that by itself.
enum class TriageState { kOpen, kKnown, kAccepted, kNoise, kFixed };
std::string_view Name(TriageState state);
std::optional<TriageState> ParseMarkedState(std::string_view word);

constexpr size_t kMaxMarkTextBytes = 4096;

struct Mark {
  std::string project;  // see RepositoryRule::Of
  std::string test;
  std::string metric;
  Labels machine;
  std::string place;  // the commit at which it stepped, or without commits the time

  TriageState state = TriageState::kOpen;
  std::string note;
  std::string link;
  std::string who;
  std::string time;
};

// What is wrong with it, or nothing.
std::string MarkProblem(const Mark& mark);

}  // namespace perfstream
