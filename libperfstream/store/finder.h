// Finds the rows that a HistoryQuery is about, in a time that depends on how many they are.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/connection.h"

namespace perfstream::sql {

struct FoundRun {
  int64_t id = 0;
  int64_t track = 0;
  std::string suite;
  std::string name;
  std::string time;
  std::string commit;
  std::optional<int64_t> depth;
  double moment = 0;
  int64_t arrival = 0;
  std::string pr;
  std::string push;
  std::string encoded_labels;
  std::string markers;
};

struct Found {
  std::vector<FoundRun> runs;  // oldest first
  // " AND test IN (...)", or nothing if every test is wanted.
  std::string tests;
  // A further condition on their measurements, where one repetition of a run is wanted.
  std::string repetition;
};

Found Find(Connection& db, const HistoryQuery& query);

using RunSpan = std::span<const FoundRun>;
// In pieces whose ids ascend, so that ORDER BY run keeps their order.
void ForEachPiece(RunSpan runs, const std::function<void(RunSpan, const std::string& ids)>& visit);

}  // namespace perfstream::sql
